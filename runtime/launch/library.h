/* Queue the work of a stand-in for one of NVIDIA's libraries. */
#ifndef COCL_RUNTIME_LAUNCH_LIBRARY_H
#define COCL_RUNTIME_LAUNCH_LIBRARY_H

#include "runtime/stream/stream.h"

/* For stream_submit, with the context locked. */
cudaError_t library_execute(struct stream *stream, const struct library_operation *operation);

#endif
