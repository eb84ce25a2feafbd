/* A line of progress on stderr, if that is a terminal, and messages that keep clear of it. */
#ifndef COCL_TOOLS_COMMON_PROGRESS_H
#define COCL_TOOLS_COMMON_PROGRESS_H

#include "inventory/reporter.h"

extern const struct reporter progress_reporter;

#endif
