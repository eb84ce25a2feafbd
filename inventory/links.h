/* The paths that a folder's links and files hold, for a copy of that folder. */
#ifndef COCL_INVENTORY_LINKS_H
#define COCL_INVENTORY_LINKS_H

#include "inventory/tree.h"

/* One entry, on its way from INPUT to OUTPUT. Those are absolute, and free of links. */
struct move {
	const struct tree_entry *entry;
	const char *input;
	const char *output;
	struct arena arena; /* holds the results; the caller releases it */
};

/*
 * The text for a link's copy, or NULL with errno set. It leads to the copy of what the link leads
 * to, or to the same thing if that lies outside. It is absolute if the link's is.
 */
const char *move_link_text(struct move *move);

/*
 * The same for what an ELF file has under DT_NEEDED, DT_RPATH or DT_RUNPATH; NULL if that serves as
 * it is. A folder to search stays after its copy, which may later take the input's place.
 */
const char *move_loader_path(struct move *move, int64_t tag, const char *text);
bool move_changes_loader_paths(struct move *move);

/* Make each link that leaves the tree for a file which seems to use CUDA stand for that file. */
void links_follow_to_cuda(struct tree *tree);

#endif
