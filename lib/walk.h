/*
 * Walking and removing all that lies under a folder. Neither changes the working folder, so both
 * are safe in any thread and in another's program.
 */
#ifndef COCL_LIB_WALK_H
#define COCL_LIB_WALK_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#define WALK_ANY_DEPTH UINT_MAX

/* It lasts until the visit returns. */
struct walk_entry {
	const char *path;
	const char *relative;	   /* to the top, for which it is "" */
	unsigned depth;		   /* 0 for the top */
	const struct stat *status; /* NULL if it cannot be read */
	int error_number;	   /* why not */
};

/* Returns false to end the walk. */
typedef bool walk_visitor(const struct walk_entry *entry, void *data);

/*
 * Visit TOP and what lies at most DEPTH_LIMIT folders down, in order of name, each folder before
 * what it holds. No symbolic link is followed but TOP. A folder that cannot be listed is visited
 * a second time, without a status. Returns false if a visit did.
 */
bool walk_folder(const char *top, unsigned depth_limit, walk_visitor *visit, void *data);

/*
 * Remove PATH and all that it holds, as far as that is allowed, even while others add files.
 * Follows no link and enters no other file system.
 */
void walk_remove(const char *path);

#endif
