/* Whether a file or a folder will run. Each patch is rehearsed, so the two cannot disagree. */
#ifndef COCL_INVENTORY_CHECK_H
#define COCL_INVENTORY_CHECK_H

#include "inventory/needs.h"
#include "rewrite/rewrite.h"
#include "rewrite/survey.h"

/* From best to worst. */
enum outlook {
	OUTLOOK_NO_CUDA,
	OUTLOOK_RUNS,
	OUTLOOK_PARTLY,
	OUTLOOK_UNKNOWN,
	OUTLOOK_FAILS,
};

/* Why a kernel lacks a variant of the thread form. */
struct fallback {
	const char *variant;
	const char *reason;
};

/* A library, a function or a kernel. */
struct checked_item {
	const char *name;		   /* NULL for a whole module */
	const char *demangled;		   /* of a kernel */
	const struct api_library *library; /* that it is, or is in; or NULL */
	enum api_support support;
	bool is_missing;    /* a library without which the file will not load */
	const char *reason; /* why it may not work, or NULL */
	LIST(struct fallback) fallbacks;
};

struct checked_items {
	LIST_OF(struct checked_item);
};

struct checked_file {
	const char *path;
	enum outlook outlook;
	const char *refusal; /* why it cannot be patched, or NULL */
	bool is_patched;
	bool static_cudart;
	bool awaits_device_link;
	bool is_script;
	bool only_loads; /* it finds all its functions at run time */
	bool names_compiler;
	bool lacks_ptx;				/* for some kernel */
	const struct api_library *out_of_reach; /* as in a survey */
	uint64_t unchecked_ptx_size;
	size_t translated_count;
	uint32_t toolkit_version; /* such as 13000, or 0 */
	struct checked_items libraries;
	struct checked_items functions;
	struct checked_items kernels;
};

struct check {
	struct arena arena;
	bool is_out_of_memory;
	enum outlook outlook;
	bool may_load;	  /* the input is a file that imports dlopen */
	bool may_compile; /* any file names a compiler, even one that is not listed */
	LIST(struct checked_file) files; /* those that use CUDA */
	LIST(struct need) missing;
};

/* What a patch would be given. Kernels that it would not translate are not checked. */
struct check_options {
	const char *search_path;
	enum embedding embedding;
	const struct reporter *reporter;
};

/* Release the arena whatever the result. */
bool check_input(struct check *check, const char *input, const struct check_options *options,
		 struct error *error);

#endif
