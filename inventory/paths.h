/* Folders, and the paths within them. */
#ifndef COCL_INVENTORY_PATHS_H
#define COCL_INVENTORY_PATHS_H

#include <stdbool.h>

#include "lib/arena.h"

bool path_is_folder(const char *path);

/* "FOLDER/NAME", or NULL. */
char *path_in_folder(struct arena *arena, const char *folder, const char *name);

/* Whether PATH is FOLDER or lies under it. Both are absolute, and free of links. */
bool path_is_within(const char *path, const char *folder);

#endif
