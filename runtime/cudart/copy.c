/* Copies and memsets in one and two dimensions, and variables. */
#include "runtime/submit/copy.h"
#include "runtime/cudart/export.h"
#include "runtime/module/module.h"
#include "runtime/submit/lifetime.h"
#include "runtime/submit/wait.h"

enum {
	SOURCE_READ_DURING_CALL = 2,
	LAST_ACCESS_ORDER = 3,
};

struct cudaMemcpyAttributes {
	int srcAccessOrder;
	struct cudaMemLocation srcLocHint;
	struct cudaMemLocation dstLocHint;
	unsigned int flags;
};

struct batch {
	void *const *destinations;
	const void *const *sources;
	const size_t *sizes;
	size_t count;
	const struct cudaMemcpyAttributes *attributes;
	const size_t *attribute_starts;
	size_t attribute_count;
};

static struct rows rows_at(const void *pointer, size_t pitch)
{
	return (struct rows){ .address = (uintptr_t)pointer, .pitch = pitch };
}

static struct extent extent_of(size_t width, size_t height)
{
	return (struct extent){ .width = width, .height = height };
}

static cudaError_t copy_rows(struct rows destination, struct rows source, struct extent extent,
			     enum cudaMemcpyKind kind, cudaStream_t handle, enum copy_timing timing)
{
	const struct copy_request request = {
		.destination = destination, .source = source, .extent = extent, .kind = kind
	};

	return copy_submit(request, handle, timing);
}

static cudaError_t fill_rows(struct rows destination, int value, struct extent extent,
			     cudaStream_t handle, enum copy_timing timing)
{
	const struct fill_operation fill = { .destination = destination,
					     .extent = extent,
					     .value = (uint8_t)value };

	return fill_submit(fill, handle, timing);
}

static cudaError_t check_batch(const struct batch *batch, bool *must_wait)
{
	if (!batch->destinations || !batch->sources || !batch->sizes || !batch->attributes ||
	    !batch->attribute_starts || !batch->attribute_count ||
	    batch->attribute_count > batch->count)
		return cudaErrorInvalidValue;
	for (size_t i = 0; i < batch->attribute_count; i++) {
		int order = batch->attributes[i].srcAccessOrder;

		if (order < 1 || order > LAST_ACCESS_ORDER)
			return cudaErrorInvalidValue;
		*must_wait |= order == SOURCE_READ_DURING_CALL;
	}
	return cudaSuccess;
}

/* Sources are read in the stream's order. If one may not outlive the call, all are waited for. */
static cudaError_t copy_batch(struct batch batch, size_t *failed_index, cudaStream_t handle)
{
	bool must_wait = false;
	struct stream *stream;

	if (failed_index)
		*failed_index = SIZE_MAX;
	TRY(stream_find(handle, &stream));
	if (stream->role == STREAM_LEGACY)
		return cudaErrorInvalidValue;
	TRY(check_batch(&batch, &must_wait));
	for (size_t i = 0; i < batch.count; i++) {
		cudaError_t status =
			copy_submit(copy_of_bytes(batch.destinations[i], batch.sources[i],
						  batch.sizes[i], cudaMemcpyDefault),
				    handle, COPY_RECORDED);

		if (status != cudaSuccess && failed_index)
			*failed_index = i;
		TRY(status);
	}
	return must_wait ? stream_synchronize(stream) : cudaSuccess;
}

static cudaError_t find_symbol(const void *symbol, void **address, size_t *size)
{
	struct context *context;
	struct region region;

	TRY(context_current(&context));
	TRY(variable_locate(symbol, context, &region));
	if (!address && !size)
		return cudaErrorInvalidValue;
	if (address)
		*address = memory_pointer(region.address);
	if (size)
		*size = region.size;
	return cudaSuccess;
}

static cudaError_t write_symbol(const void *symbol, const void *source, size_t size, size_t offset,
				enum cudaMemcpyKind kind, cudaStream_t handle,
				enum copy_timing timing)
{
	struct copy_request request;

	TRY(copy_to_symbol(symbol, source, size, offset, kind, &request));
	return copy_submit(request, handle, timing);
}

static cudaError_t read_symbol(void *destination, const void *symbol, size_t size, size_t offset,
			       enum cudaMemcpyKind kind, cudaStream_t handle,
			       enum copy_timing timing)
{
	struct copy_request request;

	TRY(copy_from_symbol(destination, symbol, size, offset, kind, &request));
	return copy_submit(request, handle, timing);
}

API_FUNCTION(cudaGetSymbolAddress, (void **address, const void *symbol),
	     find_symbol(symbol, address, NULL))

API_FUNCTION(cudaGetSymbolSize, (size_t * size, const void *symbol),
	     find_symbol(symbol, NULL, size))

API_TWINS(cudaMemcpy, _ptds, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
	  copy_submit(copy_of_bytes(to, from, size, kind), default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpyAsync, _ptsz,
	  (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_submit(copy_of_bytes(to, from, size, kind), OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpyBatchAsync, _ptsz,
	  (void *const *to, const void *const *from, const size_t *sizes, size_t count,
	   const struct cudaMemcpyAttributes *attributes, const size_t *starts,
	   size_t attribute_count, cudaStream_t stream),
	  copy_batch((struct batch){ to, from, sizes, count, attributes, starts, attribute_count },
		     NULL, OR_DEFAULT(stream)))

API_OLD_TWINS(cudaMemcpyBatchAsync, _ptsz, _cuda12,
	      (void *const *to, const void *const *from, const size_t *sizes, size_t count,
	       const struct cudaMemcpyAttributes *attributes, const size_t *starts,
	       size_t attribute_count, size_t *failed_index, cudaStream_t stream),
	      copy_batch((struct batch){ to, from, sizes, count, attributes, starts,
					 attribute_count },
			 failed_index, OR_DEFAULT(stream)))

API_TWINS(cudaMemcpy2D, _ptds,
	  (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
	   size_t height, enum cudaMemcpyKind kind),
	  copy_rows(rows_at(to, to_pitch), rows_at(from, from_pitch), extent_of(width, height),
		    kind, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy2DAsync, _ptsz,
	  (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
	   size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_rows(rows_at(to, to_pitch), rows_at(from, from_pitch), extent_of(width, height),
		    kind, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpyToSymbol, _ptds,
	  (const void *symbol, const void *from, size_t size, size_t offset,
	   enum cudaMemcpyKind kind),
	  write_symbol(symbol, from, size, offset, kind, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpyToSymbolAsync, _ptsz,
	  (const void *symbol, const void *from, size_t size, size_t offset,
	   enum cudaMemcpyKind kind, cudaStream_t stream),
	  write_symbol(symbol, from, size, offset, kind, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpyFromSymbol, _ptds,
	  (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
	  read_symbol(to, symbol, size, offset, kind, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpyFromSymbolAsync, _ptsz,
	  (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
	   cudaStream_t stream),
	  read_symbol(to, symbol, size, offset, kind, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemset, _ptds, (void *to, int value, size_t size),
	  fill_rows(rows_at(to, size), value, extent_of(size, 1), default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemsetAsync, _ptsz, (void *to, int value, size_t size, cudaStream_t stream),
	  fill_rows(rows_at(to, size), value, extent_of(size, 1), OR_DEFAULT(stream),
		    COPY_ASYNCHRONOUS))

API_TWINS(cudaMemset2D, _ptds, (void *to, size_t pitch, int value, size_t width, size_t height),
	  fill_rows(rows_at(to, pitch), value, extent_of(width, height), default_stream,
		    COPY_SYNCHRONOUS))

API_TWINS(cudaMemset2DAsync, _ptsz,
	  (void *to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream),
	  fill_rows(rows_at(to, pitch), value, extent_of(width, height), OR_DEFAULT(stream),
		    COPY_ASYNCHRONOUS))
