/* All that lies under a folder. Links are not followed. */
#ifndef COCL_INVENTORY_TREE_H
#define COCL_INVENTORY_TREE_H

#include <sys/stat.h>

#include "lib/arena.h"
#include "lib/error.h"

struct tree_entry {
	const char *path;
	const char *relative; /* to the top, for which it is "" */
	struct stat status;
	const struct tree_entry *same_as; /* an earlier name of this file, or NULL */
	bool is_followed;		  /* a symbolic link, with the status of its file */
};

struct tree {
	struct tree_entry *entries; /* sorted, each folder before what it holds */
	size_t count;
	struct arena arena;
};

/* Release the tree whatever the result. */
bool tree_read(struct tree *tree, const char *top, struct error *error);
void tree_release(struct tree *tree);

/* Set each same_as again, after links were followed. */
void tree_find_twins(struct tree *tree);

bool path_is_folder(const char *path);

#endif
