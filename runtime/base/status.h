/* CUDA's error codes: passing them up, naming them, and deriving them from OpenCL's. */
#ifndef COCL_RUNTIME_BASE_STATUS_H
#define COCL_RUNTIME_BASE_STATUS_H

#include "api/cuda-types.h"

/* Return at once if CALL fails. Only for functions that hold nothing to release. */
#define TRY(call)                           \
	do {                                \
		cudaError_t tried = (call); \
                                            \
		if (tried != cudaSuccess)   \
			return tried;       \
	} while (0)

const char *status_name(cudaError_t status);
const char *status_text(cudaError_t status);

/* In place of the result of an OpenCL call that failed because of a fault, which is reported. */
#define OPENCL_KERNEL_FAULTED 1

/* The CUDA error for an OpenCL result. A failure is reported as "cannot ACTION". */
cudaError_t status_from_opencl(int32_t result, const char *action);

#endif
