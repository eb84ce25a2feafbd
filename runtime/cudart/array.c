/* Arrays, and the copies in one and two dimensions that name them. These count x in bytes. */
#include "runtime/texture/array.h"
#include "runtime/cudart/export.h"
#include "runtime/submit/copy.h"
#include "runtime/submit/lifetime.h"

/* One side of a copy: a corner in an array, or else plain rows. */
struct side {
	bool is_array;
	const struct cudaArray *array;
	size_t x;
	size_t y;
	struct rows rows;
};

static struct side in_array(const struct cudaArray *array, size_t x, size_t y)
{
	return (struct side){ .is_array = true, .array = array, .x = x, .y = y };
}

static struct side in_memory(const void *pointer, size_t pitch)
{
	return (struct side){ .rows = { (uintptr_t)pointer, pitch } };
}

/* If it FLOWS, its one row goes on through the array's next rows. */
static cudaError_t find_rows(const struct side *side, struct extent extent, bool flows,
			     struct rows *rows)
{
	struct cudaPitchedPtr memory;
	size_t room;

	*rows = side->rows;
	if (!side->is_array)
		return cudaSuccess;
	TRY(array_check(side->array));
	memory = array_memory(side->array);
	if (side->x > memory.xsize || side->y > memory.ysize ||
	    extent.height > memory.ysize - side->y)
		return cudaErrorInvalidValue;
	room = memory.xsize * (flows ? memory.ysize - side->y : 1) - side->x;
	rows->address = (uintptr_t)memory.ptr + side->y * memory.pitch + side->x;
	rows->pitch = flows ? extent.width : memory.pitch;
	return extent.width > room ? cudaErrorInvalidValue : cudaSuccess;
}

static cudaError_t make_request(const struct side *to, const struct side *from, bool flows,
				struct copy_request *request)
{
	TRY(find_rows(to, request->extent, flows, &request->destination));
	TRY(find_rows(from, request->extent, flows, &request->source));
	return array_check_direction(to->is_array, from->is_array, request->kind);
}

static cudaError_t copy_plane(struct side to, struct side from, size_t width, size_t height,
			      enum cudaMemcpyKind kind, cudaStream_t stream,
			      enum copy_timing timing)
{
	struct copy_request request = { .extent = { width, height }, .kind = kind };

	TRY(make_request(&to, &from, false, &request));
	return copy_submit(request, stream, timing);
}

static cudaError_t copy_run(struct side to, struct side from, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t stream, enum copy_timing timing)
{
	struct copy_request request = { .extent = { size, 1 }, .kind = kind };

	TRY(make_request(&to, &from, true, &request));
	return copy_submit(request, stream, timing);
}

static cudaError_t describe(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
			    unsigned int *flags, const struct cudaArray *array)
{
	TRY(array_check(array));
	if (format)
		*format = array->format;
	if (extent)
		*extent = array->extent;
	if (flags)
		*flags = array->flags;
	return cudaSuccess;
}

static cudaError_t get_level(struct cudaArray **array, struct cudaMipmappedArray *mipmap,
			     unsigned int level)
{
	TRY(mipmap_check(mipmap));
	return level < mipmap->level_count ? STORE(array, &mipmap->levels[level])
					   : cudaErrorInvalidValue;
}

API_FUNCTION(cudaMallocArray,
	     (struct cudaArray * *array, const struct cudaChannelFormatDesc *format, size_t width,
	      size_t height, unsigned int flags),
	     IN_CONTEXT(array_create(context, array, format,
				     (struct cudaExtent){ width, height, 0 }, flags)))

API_FUNCTION(cudaMalloc3DArray,
	     (struct cudaArray * *array, const struct cudaChannelFormatDesc *format,
	      struct cudaExtent extent, unsigned int flags),
	     IN_CONTEXT(array_create(context, array, format, extent, flags)))

API_FUNCTION(cudaMallocMipmappedArray,
	     (struct cudaMipmappedArray * *mipmap, const struct cudaChannelFormatDesc *format,
	      struct cudaExtent extent, unsigned int levels, unsigned int flags),
	     IN_CONTEXT(mipmap_create(context, mipmap, format, extent, levels, flags)))

API_FUNCTION(cudaFreeArray, (struct cudaArray * array), array_destroy(array))

API_FUNCTION(cudaFreeMipmappedArray, (struct cudaMipmappedArray * mipmap), mipmap_destroy(mipmap))

API_FUNCTION(cudaGetMipmappedArrayLevel,
	     (struct cudaArray * *array, struct cudaMipmappedArray *mipmap, unsigned int level),
	     get_level(array, mipmap, level))

API_FUNCTION(cudaArrayGetInfo,
	     (struct cudaChannelFormatDesc * format, struct cudaExtent *extent, unsigned int *flags,
	      const struct cudaArray *array),
	     describe(format, extent, flags, array))

API_FUNCTION(cudaGetChannelDesc,
	     (struct cudaChannelFormatDesc * format, const struct cudaArray *array),
	     format ? describe(format, NULL, NULL, array) : cudaErrorInvalidValue)

API_TWINS(cudaMemcpyToArray, _ptds,
	  (struct cudaArray * to, size_t x, size_t y, const void *from, size_t size,
	   enum cudaMemcpyKind kind),
	  copy_run(in_array(to, x, y), in_memory(from, size), size, kind, default_stream,
		   COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpyToArrayAsync, _ptsz,
	  (struct cudaArray * to, size_t x, size_t y, const void *from, size_t size,
	   enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_run(in_array(to, x, y), in_memory(from, size), size, kind, OR_DEFAULT(stream),
		   COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpyFromArray, _ptds,
	  (void *to, const struct cudaArray *from, size_t x, size_t y, size_t size,
	   enum cudaMemcpyKind kind),
	  copy_run(in_memory(to, size), in_array(from, x, y), size, kind, default_stream,
		   COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpyFromArrayAsync, _ptsz,
	  (void *to, const struct cudaArray *from, size_t x, size_t y, size_t size,
	   enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_run(in_memory(to, size), in_array(from, x, y), size, kind, OR_DEFAULT(stream),
		   COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpyArrayToArray, _ptds,
	  (struct cudaArray * to, size_t to_x, size_t to_y, const struct cudaArray *from,
	   size_t from_x, size_t from_y, size_t size, enum cudaMemcpyKind kind),
	  copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind,
		   default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy2DToArray, _ptds,
	  (struct cudaArray * to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
	   size_t height, enum cudaMemcpyKind kind),
	  copy_plane(in_array(to, x, y), in_memory(from, pitch), width, height, kind,
		     default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy2DToArrayAsync, _ptsz,
	  (struct cudaArray * to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
	   size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_plane(in_array(to, x, y), in_memory(from, pitch), width, height, kind,
		     OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpy2DFromArray, _ptds,
	  (void *to, size_t pitch, const struct cudaArray *from, size_t x, size_t y, size_t width,
	   size_t height, enum cudaMemcpyKind kind),
	  copy_plane(in_memory(to, pitch), in_array(from, x, y), width, height, kind,
		     default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy2DFromArrayAsync, _ptsz,
	  (void *to, size_t pitch, const struct cudaArray *from, size_t x, size_t y, size_t width,
	   size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
	  copy_plane(in_memory(to, pitch), in_array(from, x, y), width, height, kind,
		     OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpy2DArrayToArray, _ptds,
	  (struct cudaArray * to, size_t to_x, size_t to_y, const struct cudaArray *from,
	   size_t from_x, size_t from_y, size_t width, size_t height, enum cudaMemcpyKind kind),
	  copy_plane(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height, kind,
		     default_stream, COPY_SYNCHRONOUS))
