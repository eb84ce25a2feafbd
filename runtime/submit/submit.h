/* Where all of a program's stream work enters. */
#ifndef COCL_RUNTIME_SUBMIT_SUBMIT_H
#define COCL_RUNTIME_SUBMIT_SUBMIT_H

#include "runtime/stream/stream.h"

/* Record the operation if the stream is capturing, or else run it. */
cudaError_t stream_submit(struct stream *stream, const struct operation *operation);

/* Run it, with any kernels that it launches, whether or not the stream is capturing. */
cudaError_t stream_run(struct stream *stream, const struct operation *operation);

#endif
