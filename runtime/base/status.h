/* CUDA's error codes: naming them, and deriving them from OpenCL's. */
#ifndef COCL_RUNTIME_BASE_STATUS_H
#define COCL_RUNTIME_BASE_STATUS_H

#include "api/cuda-types.h"

const char *status_name(cudaError_t status);
const char *status_text(cudaError_t status);

/* In place of the result of an OpenCL call that failed because of a fault, which is reported. */
#define OPENCL_KERNEL_FAULTED 1

/* The CUDA error for an OpenCL result. A failure is reported as "cannot ACTION". */
cudaError_t status_from_opencl(int32_t result, const char *action);

/* Say, once for each text, that WHAT is not supported. Returns cudaErrorNotSupported. */
cudaError_t api_unsupported(const char *what);

#endif
