#include "runtime/stream/stream.h"

#include <stdlib.h>

#include "runtime/allocation/mirror.h"
#include "runtime/base/status.h"
#include "runtime/cudart/export.h"
#include "runtime/device/completion.h"
#include "runtime/graph/capture.h"
#include "runtime/stream/stream-progress.h"
#include "runtime/submit/worker.h"

enum {
	/* More than one, so that idle spares are found faster than busy ones gather. */
	SPARES_TRIED = 4
};

static _Thread_local struct stream *thread_streams[DEVICE_LIMIT];
static pthread_key_t thread_end_key;
static _Atomic uint64_t last_id;

static cudaError_t add_spare(struct context *context, struct stream **added)
{
	struct stream *stream = calloc(1, sizeof *stream);
	cl_int result;

	if (!stream)
		return cudaErrorMemoryAllocation;
	stream->queue = clCreateCommandQueue(context->opencl, context->device->id,
					     CL_QUEUE_PROFILING_ENABLE, &result);
	if (!stream->queue) {
		free(stream);
		return status_from_opencl(result, "create a queue");
	}
	stream->context = context;
	stream->next = context->streams;
	context->streams = stream;
	*added = stream;
	return cudaSuccess;
}

static cudaError_t find_spare(struct context *context, struct stream **stream)
{
	for (int tried = 0; tried < SPARES_TRIED && !STAILQ_EMPTY(&context->spare_streams);
	     tried++) {
		*stream = STAILQ_FIRST(&context->spare_streams);
		STAILQ_REMOVE_HEAD(&context->spare_streams, in_spares);
		if (stream_is_known_idle(*stream))
			return cudaSuccess;
		STAILQ_INSERT_TAIL(&context->spare_streams, *stream, in_spares);
	}
	*stream = NULL;
	return add_spare(context, stream);
}

static cudaError_t start_stream(struct context *context, enum stream_role role, unsigned int flags,
				int priority, struct stream **stream)
{
	cudaError_t status;

	pthread_mutex_lock(&context->lock);
	status = find_spare(context, stream);
	if (*stream) {
		(*stream)->role = role;
		(*stream)->flags = flags;
		(*stream)->priority = priority;
		(*stream)->id = ++last_id;
		(*stream)->hints = (struct stream_hints){ .synchronization_policy = 1 };
	}
	pthread_mutex_unlock(&context->lock);
	return status;
}

cudaError_t stream_create_legacy(struct context *context)
{
	return start_stream(context, STREAM_LEGACY, 0, 0, &context->legacy_stream);
}

cudaError_t stream_create(struct context *context, unsigned int flags, int priority,
			  struct stream **stream)
{
	TRY(start_stream(context, STREAM_CREATED, flags, priority, stream));
	if (handle_add(HANDLE_STREAM, &(*stream)->handle, *stream))
		return cudaSuccess;
	stream_destroy(*stream);
	return cudaErrorMemoryAllocation;
}

/* Its end is marked, so that find_spare will see it finish. */
static void retire(struct stream *stream)
{
	cl_event end;

	if (stream->role == STREAM_SPARE)
		return;
	end = stream_share_end(stream);
	completion_replace(&end, NULL);
	handle_remove(HANDLE_STREAM, &stream->handle);
	worker_dismiss(stream);
	stream->role = STREAM_SPARE;
	STAILQ_INSERT_TAIL(&stream->context->spare_streams, stream, in_spares);
}

void stream_destroy(struct stream *stream)
{
	capture_forget_stream(stream);
	mirror_detach_all(stream);
	pthread_mutex_lock(&stream->context->lock);
	retire(stream);
	pthread_mutex_unlock(&stream->context->lock);
}

void stream_reset_all(struct context *context)
{
	for (struct stream *stream = context->streams; stream; stream = stream->next) {
		if (stream->role == STREAM_CREATED)
			retire(stream);
		stream->scratch = 0;
		stream->scratch_bytes = 0;
	}
}

static void end_thread(void *unused)
{
	(void)unused;
	for (size_t ordinal = 0; ordinal < DEVICE_LIMIT; ordinal++) {
		if (thread_streams[ordinal])
			stream_destroy(thread_streams[ordinal]);
		thread_streams[ordinal] = NULL;
	}
}

static void create_thread_end_key(void)
{
	pthread_key_create(&thread_end_key, end_thread);
}

static cudaError_t find_per_thread(struct context *context, struct stream **stream)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct stream **own = &thread_streams[context->device->ordinal];

	if (!*own) {
		TRY(start_stream(context, STREAM_PER_THREAD, 0, 0, own));
		pthread_once(&once, create_thread_end_key);
		pthread_setspecific(thread_end_key, own);
	}
	*stream = *own;
	return cudaSuccess;
}

cudaError_t stream_find(cudaStream_t handle, struct stream **stream)
{
	struct context *context;

	if (handle && handle != cudaStreamLegacy && handle != cudaStreamPerThread) {
		*stream = handle_find(HANDLE_STREAM, handle);
		if (*stream)
			return (*stream)->context->sticky_error;
		TRY(context_current(&context));
		return cudaErrorInvalidResourceHandle;
	}
	if (api_thread.lacks_default_stream)
		return cudaErrorDeviceUninitialized;
	TRY(context_current(&context));
	if (handle == cudaStreamPerThread)
		return find_per_thread(context, stream);
	*stream = context->legacy_stream;
	return cudaSuccess;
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

void stream_wait_for_all(struct context *context)
{
	pthread_mutex_lock(&context->lock);
	stream_visit_unfinished(context, finish);
	pthread_mutex_unlock(&context->lock);
}
