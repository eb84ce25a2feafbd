/* Copies and memsets. */

#include "runtime/submit/copy.h"
#include "lib/macros.h"
#include "runtime/driver/call.h"
#include "runtime/texture/array.h"

enum box_memory {
	BOX_ON_HOST = 1,
	BOX_ON_DEVICE,
	BOX_IN_ARRAY,
	BOX_ANYWHERE,
};

struct box_side {
	size_t x; /* in bytes */
	size_t y;
	size_t z;
	size_t level;
	enum box_memory memory;
	char *host;
	char *device;
	void *array;
	const void *context; /* only for peers */
	size_t pitch;
	size_t height;
};

/* CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER. */
struct box_copy {
	struct box_side from;
	struct box_side to;
	size_t width; /* in bytes */
	size_t height;
	size_t depth;
};

struct plane_side {
	size_t x;
	size_t y;
	enum box_memory memory;
	char *host;
	char *device;
	void *array;
	size_t pitch;
};

/* CUDA_MEMCPY2D. */
struct plane_copy {
	struct plane_side from;
	struct plane_side to;
	size_t width;
	size_t height;
};

static cudaError_t copy_now(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t default_stream)
{
	return (default_stream == cudaStreamLegacy ? cudaMemcpy : cudaMemcpy_ptds)(to, from, size,
										   kind);
}

static cudaError_t then_wait(cudaError_t status, cudaStream_t stream)
{
	return status == cudaSuccess ? cudaStreamSynchronize(stream) : status;
}

/* Where the side's memory starts, or NULL if it is an array. */
static char *box_side_start(const struct box_side *side)
{
	if (side->memory == BOX_IN_ARRAY)
		return NULL;
	return side->memory == BOX_ON_HOST ? side->host : side->device;
}

static char *slice_start(const struct box_side *side, size_t slice)
{
	return box_side_start(side) + ((side->z + slice) * side->height + side->y) * side->pitch +
	       side->x;
}

static bool is_valid_side(const struct box_side *side)
{
	if (side->memory == BOX_IN_ARRAY)
		return side->array;
	return side->memory >= BOX_ON_HOST && side->memory <= BOX_ANYWHERE && box_side_start(side);
}

/* A pitch or a height of zero means that of the box. */
static void apply_defaults(struct box_side *side, const struct box_copy *copy)
{
	if (!side->pitch)
		side->pitch = copy->width;
	if (!side->height)
		side->height = copy->height;
}

static struct copy_request copy_of_slice(const struct box_copy *copy, size_t slice)
{
	return (struct copy_request){
		.destination = { (uintptr_t)slice_start(&copy->to, slice), copy->to.pitch },
		.source = { (uintptr_t)slice_start(&copy->from, slice), copy->from.pitch },
		.extent = { copy->width, copy->height },
		.kind = cudaMemcpyDefault,
	};
}

/* The runtime counts an array's columns in elements, and the driver in bytes. */
static cudaError_t convert_side(const struct box_side *side, struct cudaArray **array,
				struct cudaPos *position, struct cudaPitchedPtr *memory,
				size_t *element_size)
{
	struct cudaChannelFormatDesc format;

	*position = (struct cudaPos){ side->x, side->y, side->z };
	if (side->memory != BOX_IN_ARRAY) {
		*memory = (struct cudaPitchedPtr){ box_side_start(side), side->pitch, side->pitch,
						   side->height };
		return cudaSuccess;
	}
	TRY(cudaArrayGetInfo(&format, NULL, NULL, side->array));
	*element_size = channels_bytes(&format);
	*array = side->array;
	position->x /= *element_size;
	return side->x % *element_size ? cudaErrorInvalidValue : cudaSuccess;
}

/* Queue a copy that has an array on at least one side. */
static cudaError_t copy_with_array(const struct box_copy *copy, cudaStream_t stream)
{
	struct cudaMemcpy3DParms box = { .kind = cudaMemcpyDefault };
	size_t element_size = 1;

	TRY(convert_side(&copy->from, &box.srcArray, &box.srcPos, &box.srcPtr, &element_size));
	TRY(convert_side(&copy->to, &box.dstArray, &box.dstPos, &box.dstPtr, &element_size));
	if (copy->width % element_size)
		return cudaErrorInvalidValue;
	box.extent = (struct cudaExtent){ copy->width / element_size, copy->height, copy->depth };
	return cudaMemcpy3DAsync(&box, stream);
}

static cudaError_t copy_box(const struct box_copy *given, cudaStream_t stream,
			    enum copy_timing timing)
{
	struct box_copy copy;

	if (!given || !is_valid_side(&given->from) || !is_valid_side(&given->to))
		return cudaErrorInvalidValue;
	copy = *given;
	apply_defaults(&copy.from, &copy);
	apply_defaults(&copy.to, &copy);
	if (copy.from.memory == BOX_IN_ARRAY || copy.to.memory == BOX_IN_ARRAY)
		return copy_with_array(&copy, stream);
	for (size_t slice = 0; slice < copy.depth; slice++)
		TRY(copy_submit(copy_of_slice(&copy, slice), stream, timing));
	return cudaSuccess;
}

static struct box_side box_side_of(const struct plane_side *side)
{
	return (struct box_side){ .x = side->x,
				  .y = side->y,
				  .memory = side->memory,
				  .host = side->host,
				  .device = side->device,
				  .array = side->array,
				  .pitch = side->pitch };
}

static cudaError_t copy_plane(const struct plane_copy *plane, cudaStream_t stream,
			      enum copy_timing timing)
{
	struct box_copy box;

	if (!plane)
		return cudaErrorInvalidValue;
	box = (struct box_copy){ box_side_of(&plane->from), box_side_of(&plane->to), plane->width,
				 plane->height, 1 };
	return copy_box(&box, stream, timing);
}

/* Set HEIGHT rows of COUNT elements, each the first SIZE bytes of VALUE. */
static cudaError_t fill(uint64_t to, size_t pitch, uint32_t value, size_t size, size_t count,
			size_t height, cudaStream_t stream, enum copy_timing timing)
{
	struct fill_operation operation = { .value = value, .element_size = size };
	size_t width;

	if (__builtin_mul_overflow(count, size, &width) || to % size || pitch % size)
		return cudaErrorInvalidValue;
	operation.destination = (struct rows){ to, height == 1 ? width : pitch };
	operation.extent = (struct extent){ width, height };
	return fill_submit(operation, stream, timing);
}

#define COPIES(name, asynchronous, kind)                                             \
	DRIVER_TWINS(name, _ptds, (void *to, const void *from, size_t size),         \
		     copy_now(to, from, size, kind, default_stream))                 \
	DRIVER_TWINS(asynchronous, _ptsz,                                            \
		     (void *to, const void *from, size_t size, cudaStream_t stream), \
		     cudaMemcpyAsync(to, from, size, kind, OR_DEFAULT(stream)))

COPIES(cuMemcpy, cuMemcpyAsync, cudaMemcpyDefault)
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, cudaMemcpyHostToDevice)
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, cudaMemcpyDeviceToHost)
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, cudaMemcpyDeviceToDevice)

/* Addresses say whose memory they are, so the contexts add nothing. */

DRIVER_TWINS(cuMemcpyPeer, _ptds,
	     (void *to, const void *to_context UNUSED, const void *from,
	      const void *from_context UNUSED, size_t size),
	     copy_now(to, from, size, cudaMemcpyDeviceToDevice, default_stream))

DRIVER_TWINS(cuMemcpyPeerAsync, _ptsz,
	     (void *to, const void *to_context UNUSED, const void *from,
	      const void *from_context UNUSED, size_t size, cudaStream_t stream),
	     cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, OR_DEFAULT(stream)))

#define SHAPED_COPIES(name, asynchronous, shape)                                                  \
	DRIVER_TWINS(                                                                             \
		name, _ptds, (const struct shape##_copy *copy),                                   \
		then_wait(copy_##shape(copy, default_stream, COPY_SYNCHRONOUS), default_stream))  \
	DRIVER_TWINS(asynchronous, _ptsz, (const struct shape##_copy *copy, cudaStream_t stream), \
		     copy_##shape(copy, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

SHAPED_COPIES(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, plane)
SHAPED_COPIES(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, box)
SHAPED_COPIES(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, box)

DRIVER_TWINS(cuMemcpy2DUnaligned_v2, _ptds, (const struct plane_copy *copy),
	     then_wait(copy_plane(copy, default_stream, COPY_SYNCHRONOUS), default_stream))

#define MEMSETS(type, line, line_async, plane, plane_async)                                        \
	DRIVER_TWINS(line, _ptds, (uint64_t to, type value, size_t count),                         \
		     fill(to, 0, value, sizeof value, count, 1, default_stream, COPY_SYNCHRONOUS)) \
	DRIVER_TWINS(                                                                              \
		line_async, _ptsz, (uint64_t to, type value, size_t count, cudaStream_t stream),   \
		fill(to, 0, value, sizeof value, count, 1, OR_DEFAULT(stream), COPY_ASYNCHRONOUS)) \
	DRIVER_TWINS(plane, _ptds,                                                                 \
		     (uint64_t to, size_t pitch, type value, size_t count, size_t height),         \
		     fill(to, pitch, value, sizeof value, count, height, default_stream,           \
			  COPY_SYNCHRONOUS))                                                       \
	DRIVER_TWINS(plane_async, _ptsz,                                                           \
		     (uint64_t to, size_t pitch, type value, size_t count, size_t height,          \
		      cudaStream_t stream),                                                        \
		     fill(to, pitch, value, sizeof value, count, height, OR_DEFAULT(stream),       \
			  COPY_ASYNCHRONOUS))

MEMSETS(uint8_t, cuMemsetD8_v2, cuMemsetD8Async, cuMemsetD2D8_v2, cuMemsetD2D8Async)
MEMSETS(uint16_t, cuMemsetD16_v2, cuMemsetD16Async, cuMemsetD2D16_v2, cuMemsetD2D16Async)
MEMSETS(uint32_t, cuMemsetD32_v2, cuMemsetD32Async, cuMemsetD2D32_v2, cuMemsetD2D32Async)
