/* What a file has besides its bytes. */
#ifndef COCL_DEPLOY_ATTRIBUTES_H
#define COCL_DEPLOY_ATTRIBUTES_H

#include <sys/stat.h>

#include "inventory/reporter.h"

/* An open file, with its status from before it was read. */
struct old_file {
	const char *path;
	int descriptor;
	struct stat status;
};

/*
 * Give the open file TO the owner, extended attributes, mode and times of FROM. What is not allowed
 * is left, with a warning. Returns false, with errno set, at any other failure.
 */
bool attributes_copy(const struct old_file *from, int to, const struct reporter *reporter);

/* Whether running it gives rights: by its set-uid or set-gid bit, or as capabilities. */
bool attributes_give_rights(const struct old_file *file);

#endif
