/* Whether a file or a folder will run. Each patch is rehearsed, so the two cannot disagree. */
#ifndef COCL_INVENTORY_CHECK_H
#define COCL_INVENTORY_CHECK_H

#include "inventory/needs.h"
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
	const char *name;      /* NULL for a whole module */
	const char *demangled; /* of a kernel */
	enum api_support support;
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
	uint32_t toolkit_version; /* such as 13000, or 0 */
	struct checked_items libraries;
	struct checked_items functions;
	struct checked_items kernels;
};

struct check {
	struct arena arena;
	bool is_out_of_memory;
	enum outlook outlook;
	LIST(struct checked_file) files; /* those that use CUDA */
	LIST(struct need) missing;
};

/* SEARCH_PATH is what a patch would be given. Release the arena whatever the result. */
bool check_input(struct check *check, const char *input, const char *search_path,
		 const struct reporter *reporter, struct error *error);

#endif
