/* A program's copies and memsets: submit them, and wait where CUDA does. */
#ifndef COCL_RUNTIME_SUBMIT_COPY_H
#define COCL_RUNTIME_SUBMIT_COPY_H

#include "runtime/submit/copy-plan.h"

/* These find the variable on the current device. */
cudaError_t copy_to_symbol(const void *symbol, const void *source, size_t size, size_t offset,
			   enum cudaMemcpyKind kind, struct copy_request *request);
cudaError_t copy_from_symbol(void *destination, const void *symbol, size_t size, size_t offset,
			     enum cudaMemcpyKind kind, struct copy_request *request);

cudaError_t copy_submit(struct copy_request request, cudaStream_t handle, enum copy_timing timing);
cudaError_t fill_submit(struct fill_operation fill, cudaStream_t handle, enum copy_timing timing);

#endif
