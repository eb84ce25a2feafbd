/* cocl-linkdiag's reports. WITH_TREE adds what the loader would load. */
#ifndef COCL_TOOLS_LINKDIAG_REPORT_H
#define COCL_TOOLS_LINKDIAG_REPORT_H

#include "diagnose/diagnosis.h"
#include "tools/common/cli.h"

void report_as_text(const struct diagnosis *diagnosis, bool with_tree);
enum exit_status report_as_json(const struct diagnosis *diagnosis, bool with_tree);

#endif
