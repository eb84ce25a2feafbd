/* The libraries that the loader would load for a file, found without running anything. */
#ifndef COCL_INVENTORY_NEEDS_H
#define COCL_INVENTORY_NEEDS_H

#include "inventory/reporter.h"
#include "lib/zone.h"

struct need {
	const char *name;      /* as in DT_NEEDED */
	const char *needed_by; /* the path of the first file that needs it */
	const char *path;      /* NULL if it is not found */
};

struct needs {
	LIST_OF(struct need);
};

/*
 * It holds the answers, and the libraries that it last read. Zero it first, and release it
 * last. Any thread may ask. Once memory has run out every answer is empty, so check the finder
 * before counting on them.
 */
struct needs_finder {
	struct zone zone;
	struct zone libraries;
	struct map examined; /* by real path, as are the next two */
	struct map unpatched;
	struct map warned_of;
	bool failed;
};

void needs_finder_release(struct needs_finder *finder);
bool needs_finder_check(const struct needs_finder *finder, struct error *error);

/*
 * Each library once, in the loader's order, less what a boundary library is the first to need.
 * A file that is not a dynamic ELF file needs nothing.
 */
struct needs needs_find(struct needs_finder *finder, const char *path,
			bool (*is_boundary)(const char *name));

/* Those that seem to use CUDA and are not patched, with their real paths. */
struct needs needs_find_unpatched(struct needs_finder *finder, const char *path);

/*
 * Warn of each of those, once for the finder, unless it lies in the folder EXCEPT, which is NULL or
 * a real path. For one thread only.
 */
void needs_warn_of_unpatched(struct needs_finder *finder, const char *path, const char *except,
			     const struct reporter *reporter);

#endif
