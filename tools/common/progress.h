/* A line of progress on stderr, if that is a terminal, and messages that keep clear of it. */
#ifndef COCL_TOOLS_COMMON_PROGRESS_H
#define COCL_TOOLS_COMMON_PROGRESS_H

#include <stddef.h>

#include "lib/error.h"

void progress_start(size_t total);
void progress_end(void);

/* Any thread may call these. */
void progress_step(const char *name);
void progress_step_to(size_t step, const char *name);
void progress_warn(const struct error *warning);
void progress_fail(const struct error *error);

#endif
