#include "runtime/texture/array.h"

#include <stdlib.h>

#include "lib/macros.h"
#include "runtime/allocation/ownership.h"
#include "runtime/base/status.h"
#include "runtime/memory/memory-model.h"

enum {
	LAYER_LIMIT = 2048,
	LEVEL_ALIGNMENT = 16,
	WIDEST_ACCESS = 16, /* which may start in the last texel */
	LAST_CHANNEL_KIND = 33,
	SHAPE_FLAGS = cudaArrayLayered | cudaArrayCubemap,
	UNSUPPORTED_FLAGS = cudaArraySparse | cudaArrayDeferredMapping,
	KNOWN_FLAGS = SHAPE_FLAGS | UNSUPPORTED_FLAGS | cudaArraySurfaceLoadStore |
		      cudaArrayTextureGather | cudaArrayColorAttachment,
};

/* The limits that properties.def reports. */
static const struct cudaExtent plane_limit = { 131072, 65536, 0 };
static const struct cudaExtent special_plane_limit = { 32768, 32768, 0 };
static const struct cudaExtent layers_limit = { 32768, 32768, LAYER_LIMIT };
static const struct cudaExtent volume_limit = { 16384, 16384, 16384 };
static const struct cudaExtent deep_volume_limit = { 8192, 8192, 32768 };

cudaError_t channels_check(const struct cudaChannelFormatDesc *format)
{
	int bits = format->x;
	bool has_size =
		bits == 16 || bits == 32 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
	bool has_four = format->y == bits && format->z == bits && format->w == bits;
	bool has_fewer = (!format->y || format->y == bits) && !format->z && !format->w;

	if (format->f > cudaChannelFormatKindNone && format->f <= LAST_CHANNEL_KIND)
		return api_unsupported("a compressed, planar or normalised kind of channel");
	if (format->f < 0 || format->f >= cudaChannelFormatKindNone || !has_size ||
	    !(has_four || has_fewer))
		return cudaErrorInvalidChannelDescriptor;
	return cudaSuccess;
}

static bool fits(struct cudaExtent extent, struct cudaExtent limit)
{
	return extent.width <= limit.width && extent.height <= limit.height &&
	       extent.depth <= limit.depth;
}

static bool is_valid_shape(struct cudaExtent extent, unsigned int flags, bool has_levels)
{
	if (!extent.width)
		return false;
	if (flags & cudaArrayTextureGather)
		return !(flags & SHAPE_FLAGS) && extent.height && fits(extent, special_plane_limit);
	if ((flags & cudaArrayCubemap) &&
	    (extent.width != extent.height || extent.depth % CUBE_FACES ||
	     (extent.depth != CUBE_FACES && !(flags & cudaArrayLayered))))
		return false;
	if (flags & SHAPE_FLAGS)
		return extent.depth && fits(extent, layers_limit);
	if (!extent.depth)
		return fits(extent, has_levels ? special_plane_limit : plane_limit);
	return extent.height && (fits(extent, volume_limit) || fits(extent, deep_volume_limit));
}

static cudaError_t check_request(const struct cudaChannelFormatDesc *format,
				 struct cudaExtent extent, unsigned int flags, bool has_levels)
{
	if (!format || (flags & ~KNOWN_FLAGS))
		return cudaErrorInvalidValue;
	if (flags & UNSUPPORTED_FLAGS)
		return api_unsupported("a sparse array, or one with deferred mapping");
	TRY(channels_check(format));
	return is_valid_shape(extent, flags, has_levels) ? cudaSuccess : cudaErrorInvalidValue;
}

struct cudaPitchedPtr array_memory(const struct cudaArray *array)
{
	size_t row_bytes = array->extent.width * channels_bytes(&array->format);

	return (struct cudaPitchedPtr){ memory_pointer(array->holding.address), row_bytes,
					row_bytes, MAX(array->extent.height, 1) };
}

static uint64_t array_bytes(const struct cudaArray *array)
{
	struct cudaPitchedPtr memory = array_memory(array);

	return align_up(memory.pitch * memory.ysize * MAX(array->extent.depth, 1), LEVEL_ALIGNMENT);
}

static void release_array(void *array)
{
	array_destroy(array);
}

static void release_mipmap(void *mipmap)
{
	mipmap_destroy(mipmap);
}

/* The program knows the object by its own address. */
static cudaError_t hold(struct context *context, struct holding *holding, enum handle_kind kind,
			uint64_t size)
{
	TRY(holding_allocate(context, holding, size + WIDEST_ACCESS));
	if (!handle_add(kind, &holding->handle, holding)) {
		heap_free(holding->address);
		return cudaErrorMemoryAllocation;
	}
	ownership_add(holding, kind == HANDLE_ARRAY ? release_array : release_mipmap);
	return cudaSuccess;
}

cudaError_t array_create(struct context *context, struct cudaArray **result,
			 const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
			 unsigned int flags)
{
	struct cudaArray *array;
	cudaError_t status;

	if (!result)
		return cudaErrorInvalidValue;
	TRY(check_request(format, extent, flags, false));
	array = malloc(sizeof *array);
	if (!array)
		return cudaErrorMemoryAllocation;
	*array = (struct cudaArray){ .format = *format, .extent = extent, .flags = flags };
	status = hold(context, &array->holding, HANDLE_ARRAY, array_bytes(array));
	if (status == cudaSuccess)
		*result = array;
	else
		free(array);
	return status;
}

cudaError_t array_check(const struct cudaArray *array)
{
	return holding_find(HANDLE_ARRAY, array) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t mipmap_check(const struct cudaMipmappedArray *mipmap)
{
	return holding_find(HANDLE_MIPMAP, mipmap) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t array_destroy(struct cudaArray *array)
{
	cudaError_t status;

	if (!array)
		return cudaSuccess;
	TRY(array_check(array));
	if (array->is_level)
		return cudaErrorInvalidValue;
	ownership_remove(array);
	handle_remove(HANDLE_ARRAY, &array->holding.handle);
	status = holding_release(&array->holding);
	free(array);
	return status;
}

static size_t halve(size_t size)
{
	return size > 1 ? size / 2 : size;
}

static uint32_t count_levels(struct cudaExtent extent, unsigned int flags, unsigned int wanted)
{
	size_t longest =
		MAX(MAX(extent.width, extent.height), flags & SHAPE_FLAGS ? 0 : extent.depth);
	uint32_t count = 1;

	for (; longest > 1 && count < wanted; longest /= 2)
		count++;
	return count;
}

/* Returns the bytes of them all. */
static uint64_t shape_levels(struct cudaMipmappedArray *mipmap, struct cudaArray level)
{
	uint64_t size = 0;

	for (uint32_t i = 0; i < mipmap->level_count; i++) {
		mipmap->levels[i] = level;
		size += array_bytes(&level);
		level.extent.width = halve(level.extent.width);
		level.extent.height = halve(level.extent.height);
		if (!(level.flags & SHAPE_FLAGS))
			level.extent.depth = halve(level.extent.depth);
	}
	return size;
}

static bool place_levels(struct cudaMipmappedArray *mipmap)
{
	struct holding next = mipmap->holding;

	for (uint32_t i = 0; i < mipmap->level_count; i++) {
		struct cudaArray *level = &mipmap->levels[i];

		level->holding = next;
		next.address += array_bytes(level);
		if (!handle_add(HANDLE_ARRAY, &level->holding.handle, level))
			return false;
	}
	return true;
}

cudaError_t mipmap_create(struct context *context, struct cudaMipmappedArray **result,
			  const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
			  unsigned int level_count, unsigned int flags)
{
	struct cudaMipmappedArray *mipmap;
	cudaError_t status;
	uint64_t size;

	if (!result)
		return cudaErrorInvalidValue;
	TRY(check_request(format, extent, flags, true));
	level_count = count_levels(extent, flags, level_count);
	mipmap = calloc(1, sizeof *mipmap + level_count * sizeof *mipmap->levels);
	if (!mipmap)
		return cudaErrorMemoryAllocation;
	mipmap->level_count = level_count;
	size = shape_levels(mipmap, (struct cudaArray){ .format = *format,
							.extent = extent,
							.flags = flags,
							.is_level = true });
	status = hold(context, &mipmap->holding, HANDLE_MIPMAP, size);
	if (status != cudaSuccess) {
		free(mipmap);
		return status;
	}
	if (!place_levels(mipmap)) {
		mipmap_destroy(mipmap);
		return cudaErrorMemoryAllocation;
	}
	*result = mipmap;
	return cudaSuccess;
}

cudaError_t mipmap_destroy(struct cudaMipmappedArray *mipmap)
{
	cudaError_t status;

	if (!mipmap)
		return cudaSuccess;
	TRY(mipmap_check(mipmap));
	for (uint32_t i = 0; i < mipmap->level_count; i++)
		handle_remove(HANDLE_ARRAY, &mipmap->levels[i].holding.handle);
	ownership_remove(mipmap);
	handle_remove(HANDLE_MIPMAP, &mipmap->holding.handle);
	status = holding_release(&mipmap->holding);
	free(mipmap);
	return status;
}

static bool reaches_past(size_t position, size_t count, size_t size)
{
	size = MAX(size, 1);
	return position > size || count > size - position;
}

/* *TEXEL_BYTES is 0, or what the other side's array has. */
static cudaError_t resolve_side(const struct cudaArray *array, const struct cudaExtent *extent,
				struct cudaPos *position, struct cudaPitchedPtr *memory,
				size_t *texel_bytes)
{
	if (!array)
		return cudaSuccess;
	TRY(array_check(array));
	if (memory->ptr || (*texel_bytes && *texel_bytes != channels_bytes(&array->format)) ||
	    reaches_past(position->x, extent->width, array->extent.width) ||
	    reaches_past(position->y, extent->height, array->extent.height) ||
	    reaches_past(position->z, extent->depth, array->extent.depth))
		return cudaErrorInvalidValue;
	*texel_bytes = channels_bytes(&array->format);
	*memory = array_memory(array);
	position->x *= *texel_bytes;
	return cudaSuccess;
}

cudaError_t array_resolve_box(struct cudaMemcpy3DParms *box)
{
	size_t texel_bytes = 0;

	TRY(resolve_side(box->srcArray, &box->extent, &box->srcPos, &box->srcPtr, &texel_bytes));
	TRY(resolve_side(box->dstArray, &box->extent, &box->dstPos, &box->dstPtr, &texel_bytes));
	TRY(array_check_direction(box->dstArray, box->srcArray, box->kind));
	box->extent.width *= MAX(texel_bytes, 1);
	box->srcArray = NULL;
	box->dstArray = NULL;
	return cudaSuccess;
}

cudaError_t array_check_direction(bool to_array, bool from_array, enum cudaMemcpyKind kind)
{
	bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
	bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;

	return (to_array && to_host) || (from_array && from_host) ? cudaErrorInvalidMemcpyDirection
								  : cudaSuccess;
}
