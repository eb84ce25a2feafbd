/* Work on many files with every processor, and report how far that has come. */
#ifndef COCL_INVENTORY_SPREAD_H
#define COCL_INVENTORY_SPREAD_H

#include "inventory/reporter.h"
#include "inventory/tree.h"

struct spread_file {
	const char *name; /* for the reporter */
	uint64_t size;
	size_t index; /* the caller's */
	bool is_done;
};

struct spread_files {
	LIST_OF(struct spread_file);
};

/* Call WORK with each file's index. The list is sorted: the largest start first. */
void spread_work(struct spread_files *files, const struct reporter *reporter,
		 void (*work)(size_t index, void *context), void *context);

/* The same for each entry that has contents. False if memory ran out before any was begun. */
bool spread_over_tree(const struct tree *tree, const struct reporter *reporter,
		      void (*work)(size_t index, void *context), void *context,
		      struct error *error);

#endif
