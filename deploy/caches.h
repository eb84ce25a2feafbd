/* Package caches that lie inside a folder, as conda's does in its base environment. */
#ifndef COCL_DEPLOY_CACHES_H
#define COCL_DEPLOY_CACHES_H

#include "inventory/tree.h"

/* Take what they hold out of the tree, so that a hard link to it counts as one from outside. */
void caches_leave_out(struct tree *tree);

/* Whether REAL_PATH, which lies under the folder REAL_TOP, is in one. */
bool caches_hold(const char *real_top, const char *real_path);

#endif
