/* The report of cocl-patch --check. */
#ifndef COCL_TOOLS_PATCH_REPORT_H
#define COCL_TOOLS_PATCH_REPORT_H

#include "inventory/check.h"
#include "tools/common/cli.h"

/* Every library, function and kernel. */
void report_print(const struct check *check);

/* NULL if memory runs out. */
json_t *report_json(const struct check *check, const char *input);

#endif
