/* What cocl-patch --check opens with: the verdict and its main causes, within a screen. */
#ifndef COCL_TOOLS_PATCH_SUMMARY_H
#define COCL_TOOLS_PATCH_SUMMARY_H

#include "inventory/check.h"

/* HAS_DETAILS says that the whole report will follow. False if memory ran out. */
bool summary_print(const struct check *check, const char *input, bool has_details,
		   struct error *error);

#endif
