/* One operation, with the part that the calling thread must do: copying by hand, lending memory. */
#ifndef COCL_RUNTIME_SUBMIT_RUN_H
#define COCL_RUNTIME_SUBMIT_RUN_H

#include "runtime/stream/stream.h"

/* If it is a kernel that launches others, those are left: see children.h. */
cudaError_t stream_run_alone(struct stream *stream, const struct operation *operation);

/* Build now the kernel that a launch would need to borrow host memory, if it would. */
cudaError_t stream_build_tailored(struct stream *stream, const struct operation *launch);

#endif
