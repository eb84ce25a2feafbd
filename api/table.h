/* Look up the functions of every API that we serve. The table is constant: any thread may call. */
#ifndef COCL_API_TABLE_H
#define COCL_API_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#define API_SONAME "libcocl.so.0"
#define API_SYMBOL_VERSION "COCL_0"

/*
 * Where to send an import that the table lacks:
 * intptr_t coclUnsupportedFunction(const char *name). It returns the error of NAME's own API, or a
 * text if NAME describes errors.
 */
#define API_FALLBACK_SYMBOL "coclUnsupportedFunction"

enum api_family {
	API_RUNTIME,
	API_DRIVER,
	API_BLAS,
	API_FFT,
	API_RAND,
	API_NVTX,
	API_FAMILY_COUNT
};

/* One of NVIDIA's libraries, and what takes its place. */
struct api_library {
	enum api_family family;
	const char *title;  /* such as "cuBLAS" */
	const char *stem;   /* of NVIDIA's soname, such as "libcublas" */
	const char *prefix; /* of its functions */
	const char
		*soname; /* of ours. It is in libcocl's folder, and has the same symbol version. */
	int refusal;	 /* what an unsupported function returns */
};

extern const struct api_library api_libraries[API_FAMILY_COUNT];

/*
 * One of NVIDIA's libraries that a patched file does without. Programs often link one for a feature
 * that they seldom use, and none of it works without NVIDIA's driver.
 */
struct api_dropped_library {
	const char *stem;
	const char *prefix;
	int refusal;
};

enum api_support {
	API_SUPPORTED,
	API_HINT,	 /* accepted: it only tunes NVIDIA's hardware, or informs its tools */
	API_UNSUPPORTED, /* returns its library's refusal, and names itself once */
};

struct api_function {
	const char *name;	   /* as programs import it */
	const char *symbol;	   /* as we export it */
	unsigned int last_toolkit; /* the last major version that calls this form; 0 if current */
	enum api_support support;
	enum api_family family;
};

/* The library that a function of this name would be in, whether or not it is listed; or NULL. */
const struct api_library *api_library_of_function(const char *name);

/* The library with this soname or path, if it is one of NVIDIA's that we replace; or NULL. */
const struct api_library *api_library_of_file(const char *soname);

/* The same two, for the libraries that are dropped. */
const struct api_dropped_library *api_dropped_library_of_function(const char *name);
const struct api_dropped_library *api_dropped_library_of_file(const char *soname);

/* Whether SONAME, which may be a path, is that of the library STEM. */
bool api_soname_has_stem(const char *soname, const char *stem);

/* The present form of the function NAME, or NULL if cudart never had it. Only this one is so
 * narrow. */
const struct api_function *api_find(const char *name);

/*
 * The form of a function of any API that programs built with that toolkit call, or NULL. Version 0
 * means the newest.
 */
const struct api_function *api_find_for_toolkit(const char *name, unsigned int toolkit_major);

/* The symbol that a patched file must import in place of NAME, or NULL. */
const char *api_export_name(const char *name, unsigned int toolkit_major);

/* Every export of every API, old forms included. Returns NULL past the end. */
const struct api_function *api_function_at(size_t index);

/* "supported", "hint" or "unsupported". */
const char *api_support_name(enum api_support support);

#endif
