/* cocl-nm --cuda */
#ifndef COCL_TOOLS_NM_CUDA_H
#define COCL_TOOLS_NM_CUDA_H

#include "tools/common/cli.h"

/*
 * Print each file's CUDA functions, kernels, device variables and orphaned host stubs.
 * STATUS_FINDINGS means an unsupported function, or a stub with no device code.
 */
typedef enum exit_status cuda_report_function(char *const *paths, size_t count, bool json);
cuda_report_function nm_cuda_report;

/* The one export of the plug-in that does the work. */
__attribute__((visibility("default"))) cuda_report_function cuda_report;

#endif
