/* What the reports of cocl-nm share. */
#ifndef COCL_TOOLS_NM_REPORT_H
#define COCL_TOOLS_NM_REPORT_H

#include "tools/common/cli.h"

/* Print BEFORE, text from a file, and AFTER; or nothing if the text is NULL. */
void nm_print_between(const char *before, const char *text, const char *after);

void nm_print_errors(const char *const *errors, size_t count);
json_t *nm_json_texts(const char *const *texts, size_t count);

#endif
