/* How programs describe the work of nodes, in our own declarations. */
#ifndef COCL_RUNTIME_CUDART_GRAPH_TYPES_H
#define COCL_RUNTIME_CUDART_GRAPH_TYPES_H

#include "runtime/allocation/pool.h"
#include "runtime/graph/graph.h"

struct cudaKernelNodeParams {
	const void *func;
	struct dim3 gridDim;
	struct dim3 blockDim;
	unsigned int sharedMemBytes;
	void **kernelParams;
	void **extra;
};

struct cudaMemsetParams {
	void *dst;
	size_t pitch;
	unsigned int value;
	unsigned int elementSize;
	size_t width;
	size_t height;
};

struct cudaHostNodeParams {
	void (*fn)(void *data);
	void *userData;
};

struct cudaMemAllocNodeParams {
	struct cudaMemPoolProps poolProps;
	const void *accessDescs;
	size_t accessDescCount;
	size_t bytesize;
	void *dptr;
};

struct cudaConditionalNodeParams {
	uint64_t handle;
	enum cudaGraphConditionalNodeType type;
	unsigned int size;
	struct graph **phGraph_out;
};

struct cudaGraphNodeParams {
	enum cudaGraphNodeType type;
	int reserved[3];
	union {
		struct cudaKernelNodeParams kernel;
		struct {
			int flags_and_reserved[4];
			struct cudaMemcpy3DParms box;
		} copy;
		struct cudaMemsetParams fill;
		struct cudaHostNodeParams host;
		struct graph *child;
		cudaEvent_t event;
		struct cudaMemAllocNodeParams allocation;
		void *freed;
		struct cudaConditionalNodeParams conditional;
	};
};

#endif
