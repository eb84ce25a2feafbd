/* A program's waits for streams and events. Each also reports what kernels printed or raised. */
#ifndef COCL_RUNTIME_SUBMIT_WAIT_H
#define COCL_RUNTIME_SUBMIT_WAIT_H

#include "runtime/stream/event.h"

cudaError_t stream_synchronize(struct stream *stream);
cudaError_t stream_query(struct stream *stream);

/* Wait for all that the stream's next work would, so that the host can do that work. */
cudaError_t stream_await_turn(struct stream *stream);

cudaError_t event_query(struct event *event);
cudaError_t event_synchronize(struct event *event);

#endif
