/* Kernels that launch kernels: CUDA's dynamic parallelism. */
#ifndef COCL_RUNTIME_SUBMIT_CHILDREN_H
#define COCL_RUNTIME_SUBMIT_CHILDREN_H

#include "runtime/stream/stream.h"

bool children_may_follow(const struct operation *operation);

/* Launch such a kernel, and then all its descendants. This waits for each one that may launch. */
cudaError_t children_run_family(struct stream *stream, const struct operation *operation);

#endif
