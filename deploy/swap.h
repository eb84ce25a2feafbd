/*
 * Put a new file in the place of an old one, under each of its names. The old file is never written
 * to, so a running program, or a hard link from elsewhere, keeps it.
 *
 * The new file gets a hidden spare name beside every name, and only then is each renamed. So after
 * a kill, spare names whose file also has a real name show a swap that is to be finished. All
 * others are to be removed. Commands keep apart by locking the old file, and the new one.
 */
#ifndef COCL_DEPLOY_SWAP_H
#define COCL_DEPLOY_SWAP_H

#include "deploy/attributes.h"
#include "inventory/tree.h"
#include "lib/file.h"

struct swap_name {
	const char *path;
	const char *spare;
};

struct swap {
	struct old_file old;
	LIST(struct swap_name) names; /* the first spare name is the path for the output */
	const struct reporter *reporter;
	struct arena arena;
};

/* Call this once, before starting threads: an interruption then leaves no spare name. */
void swap_watch_for_interruption(void);

/* Open and lock the file that is at PATH now. Close the swap whatever the result. */
bool swap_open(struct swap *swap, const char *path, const struct reporter *reporter,
	       struct error *error);
void swap_close(struct swap *swap);

/* Returns false if PATH is not a name of the old file. */
bool swap_add_name(struct swap *swap, const char *path);

/* As output_commit. */
bool swap_commit(struct swap *swap, struct output_file *output, struct error *error);

/* Whether a swap made the file at PATH, which is then none of the user's. */
bool swap_is_leftover(const char *path);

/* Finish or clear what killed commands left. Returns whether the tree is to be read again. */
bool swap_recover_tree(const struct tree *tree, const struct reporter *reporter);
void swap_recover_file(const char *path, const struct reporter *reporter);

#endif
