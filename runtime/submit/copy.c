#include "runtime/submit/copy.h"

#include "runtime/module/module.h"
#include "runtime/submit/lifetime.h"
#include "runtime/submit/submit.h"
#include "runtime/submit/wait.h"

/* A synchronous copy or fill also follows the work of the device that owns the memory. */
static cudaError_t await_owner(const struct place *place)
{
	struct allocation allocation;

	if (!place->foreign || !heap_find(place->start, &allocation))
		return cudaSuccess;
	return stream_synchronize(allocation.context->legacy_stream);
}

cudaError_t copy_submit(struct copy_request request, cudaStream_t handle, enum copy_timing timing)
{
	struct copy_plan plan;
	struct stream *stream;

	TRY(stream_find(handle, &stream));
	if (request.kind > cudaMemcpyDefault)
		return cudaErrorInvalidMemcpyDirection;
	if (extent_is_empty(&request.extent))
		return cudaSuccess;
	if (timing != COPY_SYNCHRONOUS && stream->capture)
		timing = COPY_RECORDED;
	TRY(copy_plan(stream->context, request, timing, &plan));
	if (timing == COPY_SYNCHRONOUS) {
		TRY(await_owner(&plan.sides.to));
		TRY(await_owner(&plan.sides.from));
	}
	TRY(stream_submit(stream, &plan.operation));
	if (plan.waits && (stream->capture || plan.operation.copy.route != COPY_BY_HOST))
		return stream_synchronize(stream);
	return cudaSuccess;
}

cudaError_t fill_submit(struct fill_operation fill, cudaStream_t handle, enum copy_timing timing)
{
	struct operation operation;
	struct stream *stream;
	struct place to;

	TRY(stream_find(handle, &stream));
	if (extent_is_empty(&fill.extent))
		return cudaSuccess;
	TRY(fill_plan(stream->context, fill, &operation, &to));
	if (timing == COPY_SYNCHRONOUS)
		TRY(await_owner(&to));
	TRY(stream_submit(stream, &operation));
	if (timing == COPY_SYNCHRONOUS && !place_is_on_own_device(&to))
		return stream_synchronize(stream);
	return cudaSuccess;
}

static cudaError_t find_symbol_part(const void *symbol, size_t offset, size_t size,
				    uint64_t *address)
{
	struct context *context;
	struct region region;

	TRY(context_current(&context));
	TRY(variable_locate(symbol, context, &region));
	if (offset > region.size || size > region.size - offset)
		return cudaErrorInvalidValue;
	*address = region.address + offset;
	return cudaSuccess;
}

cudaError_t copy_to_symbol(const void *symbol, const void *source, size_t size, size_t offset,
			   enum cudaMemcpyKind kind, struct copy_request *request)
{
	*request = copy_of_bytes(NULL, source, size, kind);
	TRY(find_symbol_part(symbol, offset, size, &request->destination.address));
	if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost)
		return cudaErrorInvalidMemcpyDirection;
	return cudaSuccess;
}

cudaError_t copy_from_symbol(void *destination, const void *symbol, size_t size, size_t offset,
			     enum cudaMemcpyKind kind, struct copy_request *request)
{
	*request = copy_of_bytes(destination, NULL, size, kind);
	TRY(find_symbol_part(symbol, offset, size, &request->source.address));
	if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice)
		return cudaErrorInvalidMemcpyDirection;
	return cudaSuccess;
}
