/* The report of cocl-nm --audit for people, and for Graphviz. */
#ifndef COCL_TOOLS_NM_AUDIT_H
#define COCL_TOOLS_NM_AUDIT_H

#include "linking/audit.h"
#include "tools/common/cli.h"

void print_audit_text(const struct audit *audit);
void print_audit_dot(const struct audit *audit);

#endif
