/* libcocl's side of interop.h. */
#ifndef COCL_RUNTIME_INTEROP_WORK_H
#define COCL_RUNTIME_INTEROP_WORK_H

#include "runtime/stream/stream.h"

/* For stream_submit, with the context locked. */
cudaError_t library_execute(struct stream *stream, const struct library_operation *operation);

#endif
