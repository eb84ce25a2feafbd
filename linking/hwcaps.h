/* The subfolders of glibc-hwcaps, which hold builds of a library for later processors. */
#ifndef COCL_LINKING_HWCAPS_H
#define COCL_LINKING_HWCAPS_H

#include "linking/binary.h"

/* Such as "glibc-hwcaps/x86-64-v3": those that the loader searches here, the best first. */
struct words hwcaps_folders(struct architecture architecture);

#endif
