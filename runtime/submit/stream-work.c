/* Submitting operations to streams under the default stream's rules, and waiting for them. */
#include "runtime/allocation/mirror.h"
#include "runtime/allocation/pool.h"
#include "runtime/base/status.h"
#include "runtime/device/completion.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/graph-memory.h"
#include "runtime/interop/work.h"
#include "runtime/launch/dispatch.h"
#include "runtime/launch/occupancy.h"
#include "runtime/services/fault.h"
#include "runtime/stream/event.h"
#include "runtime/stream/stream-progress.h"
#include "runtime/stream/transfer.h"
#include "runtime/submit/children.h"
#include "runtime/submit/worker.h"

/* Whether work in the legacy stream and work in this one wait for each other. */
static bool is_blocking(const struct stream *stream)
{
	return stream->role != STREAM_LEGACY && !(stream->flags & cudaStreamNonBlocking);
}

/* Make STREAM wait for the commands of OTHER beyond the first *AWAITED. */
static cl_int follow(struct stream *stream, struct stream *other, uint64_t *awaited)
{
	uint64_t commands = other->progress.commands;
	cl_event end = *awaited != commands ? stream_share_end(other) : NULL;
	cl_int result = end ? stream_await(stream, end) : CL_SUCCESS;

	completion_replace(&end, NULL);
	if (result == CL_SUCCESS)
		*awaited = commands;
	return result;
}

static bool put_before_legacy(struct stream *stream)
{
	return !is_blocking(stream) ||
	       !status_from_opencl(
		       follow(stream->context->legacy_stream, stream, &stream->awaited_by_legacy),
		       "order two streams");
}

static cudaError_t apply_default_stream_rules(struct stream *stream)
{
	struct context *context = stream->context;

	if (is_blocking(stream))
		return status_from_opencl(
			follow(stream, context->legacy_stream, &stream->legacy_awaited),
			"order two streams");
	if (stream->role == STREAM_LEGACY && !stream_take_changed(context, put_before_legacy))
		return cudaErrorMemoryAllocation;
	return cudaSuccess;
}

static enum copy_route route_of(const struct operation *operation)
{
	if (operation->kind == OPERATION_COPY)
		return operation->copy.route;
	return operation->kind == OPERATION_FILL ? operation->fill.route : COPY_QUEUED;
}

static cudaError_t execute_launch(struct stream *stream, const struct launch_operation *launch)
{
	if (stream->context->last_program != launch->program) {
		stream->context->last_program = launch->program;
		completion_note_kernel(stream->context, launch->program->kernel->name);
	}
	return launch->grid_workspace ? occupancy_execute_cooperative(stream, launch)
				      : dispatch_execute(stream, launch);
}

static cudaError_t execute(struct stream *stream, const struct operation *operation)
{
	TRY(apply_default_stream_rules(stream));
	if (route_of(operation) == COPY_BY_WORKER)
		return worker_execute(stream, operation);
	switch (operation->kind) {
	case OPERATION_HOST:
	case OPERATION_WAIT_FOREIGN:
		return worker_execute(stream, operation);
	case OPERATION_LAUNCH:
		return execute_launch(stream, &operation->launch);
	case OPERATION_LIBRARY:
		return library_execute(stream, &operation->library);
	case OPERATION_FREE:
		return pool_execute_free(stream, operation->address);
	case OPERATION_ALLOCATE:
	case OPERATION_KIND_COUNT:
		break;
	case OPERATION_COPY:
		return transfer_execute_copy(stream, &operation->copy);
	case OPERATION_FILL:
		return transfer_execute_fill(stream, &operation->fill);
	case OPERATION_RECORD:
		return event_execute_record(stream, operation->event);
	case OPERATION_WAIT:
		return event_execute_wait(stream, operation->event);
	}
	return cudaErrorInvalidValue;
}

/* A program may poll pinned or managed memory for a result, and make no call that would flush. */
static bool may_be_polled(const struct context *context, const struct operation *operation)
{
	return heap_has_host_memory() &&
	       (operation->kind == OPERATION_COPY || context->device->shares_memory ||
		context->device->reaches_pinned);
}

cudaError_t stream_enqueue(struct stream *stream, const struct operation *operation)
{
	struct context *context = stream->context;
	cl_event milestone;
	cudaError_t status;
	bool was_idle;

	pthread_mutex_lock(&context->lock);
	was_idle = stream->progress.finished_commands == stream->progress.commands;
	status = execute(stream, operation);
	/* An idle device starts at once; a busy one gets its work in batches. */
	if (was_idle || may_be_polled(context, operation))
		clFlush(stream->queue);
	milestone = stream_pass_milestone(stream);
	pthread_mutex_unlock(&context->lock);
	completion_wait(context, milestone);
	return status;
}

/* OpenCL cannot wait for an event of another context, so the stream's worker does. */
static cudaError_t await_foreign(struct stream *stream, struct event *event)
{
	struct operation wait = { .kind = OPERATION_WAIT_FOREIGN,
				  .foreign = { event->context, event_share_marker(event) } };
	cudaError_t status = wait.foreign.marker ? stream_enqueue(stream, &wait) : cudaSuccess;

	if (status != cudaSuccess)
		clReleaseEvent(wait.foreign.marker);
	return status;
}

/* Memory of a graph stays while a node names it. */
static cudaError_t free_in_order(struct stream *stream, const struct operation *operation)
{
	bool is_last = true;

	if (graph_memory_size(operation->address))
		TRY(graph_memory_end(operation->address, &is_last));
	return is_last ? stream_enqueue(stream, operation) : cudaSuccess;
}

cudaError_t stream_run(struct stream *stream, const struct operation *operation)
{
	if (operation->kind == OPERATION_FREE)
		return free_in_order(stream, operation);
	if (route_of(operation) == COPY_BY_HOST) {
		TRY(stream_await_turn(stream));
		return operation->kind == OPERATION_COPY ? transfer_copy_by_host(&operation->copy)
							 : transfer_fill_by_host(&operation->fill);
	}
	if (operation->kind == OPERATION_WAIT && operation->event->context != stream->context)
		return await_foreign(stream, operation->event);
	return children_may_follow(operation) ? children_run_family(stream, operation)
					      : stream_run_on_device(stream, operation);
}

cudaError_t stream_run_on_device(struct stream *stream, const struct operation *operation)
{
	if ((operation->kind == OPERATION_LAUNCH || operation->kind == OPERATION_LIBRARY) &&
	    mirror_is_needed(stream->context))
		return mirror_launch(stream, operation);
	return stream_enqueue(stream, operation);
}

cudaError_t stream_submit(struct stream *stream, const struct operation *operation)
{
	bool is_captured;

	TRY(capture_intercept(stream, operation, &is_captured));
	return is_captured ? cudaSuccess : stream_run(stream, operation);
}

cudaError_t stream_submit_nothing(struct stream *stream)
{
	cudaError_t status;

	if (stream->capture)
		return cudaSuccess;
	pthread_mutex_lock(&stream->context->lock);
	status = apply_default_stream_rules(stream);
	pthread_mutex_unlock(&stream->context->lock);
	return status;
}

void stream_wait(struct stream *stream)
{
	pthread_mutex_lock(&stream->context->lock);
	stream_finish(stream);
	pthread_mutex_unlock(&stream->context->lock);
}

static bool finish(struct stream *stream)
{
	stream_finish(stream);
	return true;
}

/* As in CUDA, the work of the legacy stream includes that of the blocking streams. */
static bool is_part_of_legacy(const struct stream *stream)
{
	return stream->role == STREAM_LEGACY || is_blocking(stream);
}

static bool finish_for_legacy(struct stream *stream)
{
	return !is_part_of_legacy(stream) || finish(stream);
}

static bool poll_for_legacy(struct stream *stream)
{
	return !is_part_of_legacy(stream) || stream_poll(stream);
}

static cudaError_t finish_work(struct stream *stream, bool includes_legacy)
{
	struct context *context = stream->context;

	if (worker_is_calling())
		return cudaErrorNotPermitted;
	TRY(capture_check_stream(stream));
	pthread_mutex_lock(&context->lock);
	if (stream->role == STREAM_LEGACY)
		stream_visit_unfinished(context, finish_for_legacy);
	else
		stream_finish(stream);
	if (includes_legacy && is_blocking(stream))
		stream_finish(context->legacy_stream);
	pthread_mutex_unlock(&context->lock);
	return fault_check(context);
}

cudaError_t stream_synchronize(struct stream *stream)
{
	return finish_work(stream, false);
}

cudaError_t stream_await_turn(struct stream *stream)
{
	return finish_work(stream, true);
}

void stream_wait_for_all(struct context *context)
{
	pthread_mutex_lock(&context->lock);
	stream_visit_unfinished(context, finish);
	pthread_mutex_unlock(&context->lock);
}

cudaError_t stream_query(struct stream *stream)
{
	struct context *context = stream->context;
	bool ready;

	TRY(capture_check_stream(stream));
	pthread_mutex_lock(&context->lock);
	ready = stream->role == STREAM_LEGACY ? stream_visit_unfinished(context, poll_for_legacy)
					      : stream_poll(stream);
	pthread_mutex_unlock(&context->lock);
	return ready ? fault_check(context) : cudaErrorNotReady;
}
