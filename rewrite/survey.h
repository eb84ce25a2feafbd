/* What a file uses of CUDA. Its texts live as long as the image. */
#ifndef COCL_REWRITE_SURVEY_H
#define COCL_REWRITE_SURVEY_H

#include "api/table.h"
#include "rewrite/links.h"
#include "translate/link.h"

/* One of NVIDIA's libraries, in DT_NEEDED. */
struct cuda_library {
	const char *soname;
	bool replaced; /* by one of ours */
	bool dropped;  /* with nothing in its place: its functions fail by name */
	bool compiles; /* see library_is_compiler */
};

/* A function that is imported, or else is part of a static cudart. */
struct cuda_function {
	const char *name;
	const struct api_function *api; /* NULL if libcocl does not export it */
	uint32_t import;		/* its dynamic symbol, or 0 */
	uint64_t jump_site;		/* where in its code a jump can go, or 0 */
	uint64_t spare_size;		/* of its code after that jump, which never runs */
	bool used;			/* from outside cudart */
};

/* Device code that will not run. */
struct refused_kernel {
	const char *name;   /* NULL for a whole module */
	const char *reason; /* names the kernel */
	bool lacks_ptx;
};

/* Device code that will run. */
struct translated_kernel {
	const char *name;
	const char *refusals[VARIANT_COUNT]; /* why a variant is missing, or NULL */
};

struct survey {
	uint32_t toolkit_version; /* such as 13000, or 0 */
	uint32_t assumed_version; /* the last release that it may be, if only that is known; or 0 */
	bool static_cudart;
	bool awaits_device_link; /* an object built with -rdc=true: no kernel is known yet */
	uint32_t ptx_version;	 /* the highest, such as 88; or 0 */
	bool imports_dlopen;
	bool names_compiler; /* so it may make kernels while it runs */
	/* A library that it names, but neither needs nor can open itself: other code loads that. */
	const struct api_library *out_of_reach;
	uint64_t deferred_size; /* of its PTX, if translating that is left to libcocl; else 0 */
	LIST(struct cuda_library) libraries;
	LIST(struct cuda_function) functions;
	LIST(struct module_source) modules; /* each once */
	LIST(struct refused_kernel) refusals;
	LIST(struct translated_kernel) kernels;
};

/* Fill in all but what translation finds. Release the survey whatever the result. */
bool survey_take(struct survey *survey, struct image *image, const struct tables *tables,
		 struct error *error);
void survey_release(struct survey *survey);

/* Add a refusal with a copy of the reason. NAME is the kernel's, or NULL for a whole module. */
void survey_refuse(struct survey *survey, struct image *image, const char *name, const char *reason,
		   bool lacks_ptx);

/* The steps of survey_take. */
void survey_imports(struct survey *survey, const struct tables *tables);
/*
 * If the file may load one of the libraries that we replace or wrap, the import that does so is
 * ours. So are those that we wrap.
 */
void survey_loaders(struct survey *survey, const struct image *image, const struct tables *tables);
bool survey_static_cudart(struct survey *survey, const struct image *image,
			  const struct tables *tables, struct error *error);
bool survey_device_code(struct survey *survey, struct image *image,
			const struct link_members *links, struct error *error);
void survey_toolkit(struct survey *survey, const struct image *image, const struct tables *tables);
void survey_look_up_functions(struct survey *survey);

/* The release in a name of cudart's, such as 10020; or 0. */
uint32_t survey_version_in_name(const char *soname);

bool function_is_loader(const struct cuda_function *function);

/* Whether memory ran out during any step. */
bool survey_failed(const struct survey *survey);

/* Whether one of ours, or stubs that fail, take the place of this library. */
bool library_is_replaced(const char *soname);

/* Whether it makes PTX at run time. Such a library needs no driver, so it works as it is. */
bool library_is_compiler(const struct api_library *library);

/* Whether a program can compute nothing with it unless it gets ours in its place. */
bool library_is_vital(const struct api_library *library);

/* The one of NVIDIA's whose file name, up to ".so", starts those bytes; or NULL. */
const struct api_library *library_named_at(const uint8_t *start, const uint8_t *end);

#endif
