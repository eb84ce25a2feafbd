/* Pinned memory through which small copies of pageable memory pass. */
#ifndef COCL_RUNTIME_STREAM_STAGING_H
#define COCL_RUNTIME_STREAM_STAGING_H

#include "runtime/stream/stream.h"

enum {
	STAGING_BYTES = 1 << 20
};

/* For a copy that is waited for: the context's area, or NULL if it is in use or cannot be had. */
void *staging_borrow(struct context *context);
void staging_give_back(struct context *context);

/*
 * With the context locked: SIZE bytes of the stream's area that last until its next command is
 * done, or NULL if there is no room.
 */
void *staging_take(struct stream *stream, uint64_t size);

#endif
