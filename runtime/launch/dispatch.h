/* Launching kernels. Once a kernel has run, this path allocates nothing and compares no name. */
#ifndef COCL_RUNTIME_LAUNCH_DISPATCH_H
#define COCL_RUNTIME_LAUNCH_DISPATCH_H

#include "runtime/module/kernel.h"
#include "runtime/stream/stream.h"

/* What stands between <<< and >>>. */
struct launch_configuration {
	struct dim3 grid;
	struct dim3 block;
	size_t dynamic_shared_bytes;
	cudaStream_t stream;
};

/* Check a launch and make all that it needs. The caller then sets its parameters. */
cudaError_t dispatch_prepare(struct context *context, struct kernel *kernel,
			     const struct launch_configuration *configuration,
			     struct launch_operation *launch);

/* For stream_submit, with the context locked. */
cudaError_t dispatch_execute(struct stream *stream, const struct launch_operation *launch);

#endif
