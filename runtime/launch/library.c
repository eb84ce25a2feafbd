#include "runtime/launch/library.h"

#include "runtime/compile/rehearsal.h"
#include "runtime/launch/library-queue.h"
#include "runtime/stream/stream-progress.h"

static cudaError_t call(const struct stream *stream, const struct library_operation *operation,
			cl_command_queue rehearsal)
{
	struct context *context = stream->context;
	const struct cocl_queue queue = { .context = context->opencl,
					  .device = context->device->id,
					  .commands = stream->queue,
					  .rehearsal = rehearsal,
					  .owner = context,
					  .ordinal = context->device->ordinal,
					  .is_cpu = context->device->is_cpu };

	return operation->work(&queue, operation->data);
}

cudaError_t library_rehearse(struct stream *stream, const struct library_operation *operation)
{
	return call(stream, operation, REHEARSAL_OF(stream->queue));
}

/* One command stands for all that the work has enqueued, even if it then failed. */
cudaError_t library_execute(struct stream *stream, const struct library_operation *operation)
{
	cudaError_t status = call(stream, operation, NULL);
	struct command command = stream_begin_command(stream);

	stream_end_command(stream, &command, CL_SUCCESS);
	return status;
}
