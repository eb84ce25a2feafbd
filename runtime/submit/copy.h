/* Copies and memsets: check them, choose their route, and wait where CUDA does. */
#ifndef COCL_RUNTIME_SUBMIT_COPY_H
#define COCL_RUNTIME_SUBMIT_COPY_H

#include "runtime/stream/stream.h"

enum copy_timing {
	COPY_SYNCHRONOUS,
	COPY_ASYNCHRONOUS,
	COPY_RECORDED, /* as in a graph: even pageable memory is read only when the copy runs */
};

struct copy_request {
	struct rows destination;
	struct rows source;
	struct extent extent;
	struct slices slices;
	enum cudaMemcpyKind kind;
};

struct copy_request copy_of_bytes(void *destination, const void *source, size_t size,
				  enum cudaMemcpyKind kind);

/* These find the variable on the current device. */
cudaError_t copy_to_symbol(const void *symbol, const void *source, size_t size, size_t offset,
			   enum cudaMemcpyKind kind, struct copy_request *request);
cudaError_t copy_from_symbol(void *destination, const void *symbol, size_t size, size_t offset,
			     enum cudaMemcpyKind kind, struct copy_request *request);

cudaError_t copy_of_box(const struct cudaMemcpy3DParms *box, struct copy_request *request);

cudaError_t copy_submit(struct copy_request request, cudaStream_t handle, enum copy_timing timing);
cudaError_t fill_submit(struct fill_operation fill, cudaStream_t handle, enum copy_timing timing);

/* Check work for a graph's node. It may not be empty. */
cudaError_t copy_record(struct context *context, struct copy_request request,
			struct operation *operation);
cudaError_t fill_record(struct context *context, struct fill_operation fill,
			struct operation *operation);

#endif
