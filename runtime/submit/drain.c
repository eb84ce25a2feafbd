#include "runtime/submit/drain.h"

#include <unistd.h>

#include "runtime/base/lock.h"
#include "runtime/device/context.h"
#include "runtime/opencl/front.h"
#include "runtime/opencl/loaded.h"
#include "runtime/services/fault.h"
#include "runtime/stream/stream-progress.h"

enum {
	NAP_MICROSECONDS = 1000,
	/* Time for the last short kernels to end, so that what they print is seen. */
	WORK_NAPS = 1000,
};

/* The lock may be held by the thread that exits, from a signal's handler. */
static bool is_idle(struct context *context)
{
	bool all_ended = true;

	if (!lock_try(&context->lock))
		return false;
	for (struct stream *stream = context->streams; stream; stream = stream->next)
		all_ended = stream_poll(stream) && all_ended;
	lock_release(&context->lock);
	return all_ended;
}

/* False if its work goes on. */
static bool drain(struct context *context)
{
	static atomic_int naps;

	while (!is_idle(context)) {
		if (context->is_hung || ++naps > WORK_NAPS)
			return false;
		usleep(NAP_MICROSECONDS);
	}
	fault_check(context);
	return true;
}

/* Later calls would wait for the work that goes on, as would the destructor of Intel's driver. */
static void abandon(struct context *context)
{
	context_fail(context, cudaErrorCudartUnloading);
	context->is_hung = true;
	if (!context->device->runs_on_our_threads)
		loaded_cancel_destructors(
			((const struct opencl_object *)context->opencl)->functions);
}

void drain_all_contexts(void)
{
	for (int ordinal = 0; ordinal < DEVICE_LIMIT; ordinal++) {
		struct context *context = context_if_started(ordinal);

		if (context && !drain(context))
			abandon(context);
	}
}
