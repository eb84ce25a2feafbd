/* cocl-nm --cuda */
#ifndef COCL_TOOLS_NM_CUDA_H
#define COCL_TOOLS_NM_CUDA_H

#include "tools/common/cli.h"

/*
 * Print each file's CUDA functions, kernels, device variables and orphaned host stubs.
 * STATUS_FINDINGS means an unsupported function, or a stub with no device code.
 */
enum exit_status nm_cuda_report(char *const *paths, size_t count, bool json);

#endif
