/* The folders, joined by colons, in which a patched file looks for our libraries. */
#ifndef COCL_DEPLOY_SEARCH_PATH_H
#define COCL_DEPLOY_SEARCH_PATH_H

#include <limits.h>

#include "lib/buffer.h"
#include "lib/error.h"

/* Add those that belong to the running command to PATH, which is empty. */
bool search_path_make(struct buffer *path, struct error *error);

/* Put the first readable file of that name in FOUND. If there is none, it has the last try. */
bool search_path_find(const char *search_path, const char *name, char found[PATH_MAX]);

#endif
