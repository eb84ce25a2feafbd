/* What the reports of cocl-nm share. */
#ifndef COCL_TOOLS_NM_REPORT_H
#define COCL_TOOLS_NM_REPORT_H

#include "tools/common/cli.h"

void nm_print_errors(const char *const *errors, size_t count);

#endif
