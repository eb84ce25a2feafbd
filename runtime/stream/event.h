/* An event is a marker in a stream's queue. Any thread may call. */
#ifndef COCL_RUNTIME_STREAM_EVENT_H
#define COCL_RUNTIME_STREAM_EVENT_H

#include "runtime/stream/stream.h"

struct event {
	struct handle handle;
	struct context *context;
	unsigned int flags;
	cl_event marker;       /* of the latest record, or NULL; under the context's lock */
	struct member *member; /* its place in a capture, or NULL; under the captures' lock */
};

cudaError_t event_create(struct context *context, unsigned int flags, struct event **event);

/* A reference to the marker of its latest record, or NULL. */
cl_event event_share_marker(struct event *event);
bool event_is_recorded(struct event *event);

cudaError_t event_elapsed(struct event *start, struct event *end, float *milliseconds);

/* For stream_submit, with the context locked. */
cudaError_t event_execute_record(struct stream *stream, struct event *event);
cudaError_t event_execute_wait(struct stream *stream, const struct event *event);

#endif
