/* What the user must know of a patched folder as a whole: each thing once, with an example. */
#ifndef COCL_DEPLOY_NOTES_H
#define COCL_DEPLOY_NOTES_H

#include "inventory/reporter.h"
#include "inventory/tree.h"

/* Zero it first. Any thread may add to it. The entries are all of one tree. */
struct tally {
	size_t count;
	const struct tree_entry *example;
};

void tally_add(struct tally *tally, const struct tree_entry *entry);

/* Of files that load CUDA where patching cannot redirect that. */
void notes_warn_of_out_of_reach(const struct tally *tally, const char *folder,
				const struct reporter *reporter);

/* Of files that hold PREFIX, the path of the folder that they were copied from. */
void notes_warn_of_prefix(const struct tally *tally, const char *copy, const char *prefix,
			  const struct reporter *reporter);

/* Whether a copy of the file may still lead a program to PREFIX, or to something under it. */
bool file_holds_prefix(const char *path, const char *prefix);

#endif
