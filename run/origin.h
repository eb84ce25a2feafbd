/* The folder that $ORIGIN stands for, and that dlinfo tells, for a file that is loaded. */
#ifndef COCL_RUN_ORIGIN_H
#define COCL_RUN_ORIGIN_H

#include <limits.h>
#include <link.h>

/* NAME as the loader will open it for CALLER: either NAME itself, or PATH. */
const char *origin_expand(const char *name, const struct link_map *caller, char path[PATH_MAX]);

/* Make it the folder of the absolute PATH, if that is no longer than the one that it has. */
void origin_set(struct link_map *object, const char *path);

#endif
