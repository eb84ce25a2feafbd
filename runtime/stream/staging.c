#include "runtime/stream/staging.h"

#include "runtime/base/lock.h"
#include "runtime/memory/memory-model.h"
#include "runtime/stream/stream-progress.h"

enum {
	STAGING_ALIGNMENT = 64
};

/* Like contexts and streams, areas last for ever. */
static bool provide_area(struct context *context, uint8_t **area)
{
	struct region region;

	if (!*area && memory_host_source(context->device)->reserve(context, STAGING_BYTES, &region))
		*area = memory_pointer(region.address);
	return *area != NULL;
}

void *staging_borrow(struct context *context)
{
	if (!lock_try(&context->staging_lock))
		return NULL;
	if (provide_area(context, &context->staging_area))
		return context->staging_area;
	staging_give_back(context);
	return NULL;
}

void staging_give_back(struct context *context)
{
	lock_release(&context->staging_lock);
}

void *staging_take(struct stream *stream, uint64_t size)
{
	struct stream_staging *staging = &stream->staging;
	uint8_t *taken;

	if (stream_is_known_idle(stream) ||
	    stream->progress.finished_commands >= staging->last_user)
		staging->used_bytes = 0;
	if (size > STAGING_BYTES - staging->used_bytes ||
	    !provide_area(stream->context, &staging->area))
		return NULL;
	taken = staging->area + staging->used_bytes;
	staging->used_bytes += align_up(size, STAGING_ALIGNMENT);
	staging->last_user = stream->progress.commands + 1;
	return taken;
}
