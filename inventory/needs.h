/* The libraries that the loader would load for a file, found without running anything. */
#ifndef COCL_INVENTORY_NEEDS_H
#define COCL_INVENTORY_NEEDS_H

#include <stdbool.h>
#include <stddef.h>

struct need {
	const char *name;      /* as in DT_NEEDED */
	const char *needed_by; /* the path of the first file that needs it */
	const char *path;      /* NULL if it is not found */
};

struct needs {
	const struct need *items; /* they live until the command ends */
	size_t count;
};

/*
 * Each library once, in the loader's order, less what a boundary library is the first to need.
 * A file that is not a dynamic ELF file needs nothing. For one thread only.
 */
struct needs needs_find(const char *path, bool (*is_boundary)(const char *name));

/* The path of the next of NEEDS that seems to use CUDA and is not patched, or NULL. It advances
 * NEEDS, and gives no library twice in one run. */
const char *needs_take_unpatched(struct needs *needs);

/* Whether the loader would load such a library for PATH. Any thread may call this one. */
bool needs_any_unpatched(const char *path);

/* Warn of each such library that the loader would load for PATH, unless it lies in the folder
 * EXCEPT, which is NULL or a real path. */
void needs_warn_of_unpatched(const char *path, const char *except);

#endif
