/* All that lies under a folder. Links are not followed. */
#ifndef COCL_INVENTORY_TREE_H
#define COCL_INVENTORY_TREE_H

#include <sys/stat.h>

#include "lib/error.h"
#include "lib/list.h"

struct tree_entry {
	const char *path;
	const char *relative; /* to the top, for which it is "" */
	struct stat status;
	const struct tree_entry *same_as; /* an earlier name of this file, or NULL */
	bool is_followed;		  /* a symbolic link, with the status of its file */
};

/* Sorted, each folder before what it holds. */
struct tree {
	LIST_OF(struct tree_entry);
	struct arena arena;
};

/* Release the tree whatever the result. */
bool tree_read(struct tree *tree, const char *top, struct error *error);
void tree_release(struct tree *tree);

/* Set each same_as again, after links were followed. */
void tree_find_hard_links(struct tree *tree);

/* Whether it is the first name of a regular file. */
static inline bool tree_entry_has_contents(const struct tree_entry *entry)
{
	return S_ISREG(entry->status.st_mode) && !entry->same_as;
}

#endif
