/* Every program has a main, so any other program's would make a link work. */
#ifndef COCL_DIAGNOSE_MAINS_H
#define COCL_DIAGNOSE_MAINS_H

#include "diagnose/inquiry.h"

/* The paths of the project's objects and archives that define main, and of sources that have none.
 */
struct words mains_find(struct inquiry *inquiry);

/* Whether the object or archive at PATH, which is among MAINS, can be shown to be this program's.
 */
bool main_belongs(struct inquiry *inquiry, const struct words *mains, const char *path);

#endif
