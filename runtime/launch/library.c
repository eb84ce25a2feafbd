#include "runtime/launch/library.h"

#include "runtime/launch/library-queue.h"
#include "runtime/stream/stream-progress.h"
#include "runtime/workarounds/shelter.h"

struct library_call {
	const struct library_operation *operation;
	struct cocl_queue queue;
	cudaError_t status;
};

static void call_library(void *argument)
{
	struct library_call *call = argument;

	call->status = call->operation->work(&call->queue, call->operation->data);
}

/* One command stands for all that the work has enqueued, even if it then failed. */
cudaError_t library_execute(struct stream *stream, const struct library_operation *operation)
{
	struct context *context = stream->context;
	struct library_call call = { .operation = operation,
				     .queue = { context->opencl, context->device->id, stream->queue,
						context, context->device->is_cpu } };

	shelter_call(call_library, &call);

	struct command command = stream_begin_command(stream);

	stream_end_command(stream, &command, CL_SUCCESS);
	return call.status;
}
