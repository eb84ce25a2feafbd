#include "runtime/texture/describe.h"

#include <string.h>

#include "lib/macros.h"
#include "runtime/allocation/mirror.h"
#include "runtime/base/status.h"
#include "runtime/stream/transfer.h"
#include "runtime/texture/array.h"

enum {
	PITCH_MULTIPLE = 32,
	PITCHED_WIDTH_LIMIT = 131072,
	PITCHED_HEIGHT_LIMIT = 65000,
	PITCH_LIMIT = 2097120,
};

struct draft {
	struct context *context;
	struct texture_descriptor descriptor;
	struct cudaChannelFormatDesc format;
	uint64_t texels;
	unsigned int array_flags;
	uint32_t axis_count;
	bool views_floats; /* CUDA then normalises whatever short integers the view sees */
};

static uint32_t component_bytes(const struct draft *draft)
{
	return (uint32_t)draft->format.x / 8;
}

/* Kernels count components in 32 bits. */
static cudaError_t add_level(struct draft *draft, struct cudaPitchedPtr memory,
			     struct cudaExtent size)
{
	uint64_t start = ((uintptr_t)memory.ptr - draft->texels) / component_bytes(draft);
	uint64_t row = memory.pitch / component_bytes(draft);
	uint64_t slice = row * size.height;

	if (start + slice * size.depth >= UINT32_MAX)
		return api_unsupported("a texture or surface of 2^32 components or more");
	draft->descriptor.levels[draft->descriptor.level_count++] = (struct texture_level){
		{ size.width, size.height, size.depth }, start, row, slice
	};
	return cudaSuccess;
}

static cudaError_t check_owner(const struct draft *draft, const struct context *owner)
{
	if (owner == draft->context || memory_joins_peers(draft->context->device, owner->device))
		return cudaSuccess;
	return api_unsupported("a texture or surface in the memory of another device");
}

/* *POINTER becomes the address at which kernels find the memory, which may be the host's. */
static cudaError_t take_memory(struct draft *draft, void **pointer,
			       const struct cudaChannelFormatDesc *format, uint64_t *room)
{
	uint64_t address = (uintptr_t)*pointer;
	struct allocation allocation;

	TRY(channels_check(format));
	draft->format = *format;
	if (address % HEAP_ALIGNMENT || !heap_find(address, &allocation))
		return cudaErrorInvalidValue;
	*room = allocation.address + allocation.size - address;
	if (allocation.type == cudaMemoryTypeDevice)
		TRY(check_owner(draft, allocation.context));
	else
		TRY(mirror_device_address(draft->context, &allocation, address, &address));
	draft->texels = address;
	*pointer = memory_pointer(address);
	return cudaSuccess;
}

/* CUDA lets its size reach past the allocation. What lies there reads as zeros here. */
static cudaError_t take_linear(struct draft *draft, const struct cudaResourceDesc *resource)
{
	struct cudaPitchedPtr memory = { .ptr = resource->linear.devPtr };
	uint64_t room;
	uint64_t width;

	TRY(take_memory(draft, &memory.ptr, &resource->linear.desc, &room));
	width = MIN(room, resource->linear.sizeInBytes) / channels_bytes(&draft->format);
	if (width > LINEAR_WIDTH_LIMIT)
		return cudaErrorInvalidValue;
	return add_level(draft, memory, (struct cudaExtent){ width, 1, 1 });
}

static cudaError_t take_pitched(struct draft *draft, const struct cudaResourceDesc *resource)
{
	struct cudaPitchedPtr memory = { .ptr = resource->pitch2D.devPtr,
					 .pitch = resource->pitch2D.pitchInBytes };
	struct cudaExtent size = { resource->pitch2D.width, resource->pitch2D.height, 1 };
	uint64_t room;

	TRY(take_memory(draft, &memory.ptr, &resource->pitch2D.desc, &room));
	if (memory.pitch % PITCH_MULTIPLE || memory.pitch > PITCH_LIMIT ||
	    size.width > PITCHED_WIDTH_LIMIT || size.height > PITCHED_HEIGHT_LIMIT)
		return cudaErrorInvalidValue;
	draft->axis_count = 2;
	return add_level(draft, memory, size);
}

/* View formats come in threes, of 1, 2 and 4 channels, after the 0 that changes nothing. */
static cudaError_t find_view_format(unsigned int number, struct cudaChannelFormatDesc *format)
{
	static const struct {
		int bits;
		enum cudaChannelFormatKind kind;
	} components[] = {
		{ 8, cudaChannelFormatKindUnsigned },  { 8, cudaChannelFormatKindSigned },
		{ 16, cudaChannelFormatKindUnsigned }, { 16, cudaChannelFormatKindSigned },
		{ 32, cudaChannelFormatKindUnsigned }, { 32, cudaChannelFormatKindSigned },
		{ 16, cudaChannelFormatKindFloat },    { 32, cudaChannelFormatKindFloat },
	};
	unsigned int row = (number - 1) / 3;
	unsigned int column = (number - 1) % 3;

	if (!number)
		return cudaSuccess;
	if (row >= ARRAY_SIZE(components))
		return api_unsupported("a view of block-compressed texels");

	int bits = components[row].bits;
	int upper_bits = column == 2 ? bits : 0;

	*format = (struct cudaChannelFormatDesc){ bits, column ? bits : 0, upper_bits, upper_bits,
						  components[row].kind };
	return cudaSuccess;
}

static cudaError_t choose_format(struct draft *draft, const struct texture_request *request,
				 const struct cudaArray *array)
{
	draft->format = request->format.x ? request->format : array->format;
	TRY(find_view_format(request->view.format, &draft->format));
	TRY(channels_check(&draft->format));
	draft->views_floats = request->view.format && array->format.f == cudaChannelFormatKindFloat;
	if (channels_bytes(&draft->format) != channels_bytes(&array->format))
		return request->has_view ? cudaErrorInvalidValue
					 : cudaErrorInvalidChannelDescriptor;
	return cudaSuccess;
}

static cudaError_t add_array(struct draft *draft, const struct texture_request *request,
			     const struct cudaArray *array)
{
	const struct cudaResourceViewDesc *view = &request->view;
	struct cudaPitchedPtr memory = array_memory(array);
	struct cudaExtent size = { array->extent.width, memory.ysize, MAX(array->extent.depth, 1) };

	if (request->has_view && (array->flags & cudaArrayLayered)) {
		if (array->flags & cudaArrayCubemap)
			return api_unsupported("a view of a layered cubemap");
		if (view->firstLayer > view->lastLayer || view->lastLayer >= size.depth)
			return cudaErrorInvalidValue;
		memory.ptr = (char *)memory.ptr + view->firstLayer * memory.ysize * memory.pitch;
		size.depth = view->lastLayer - view->firstLayer + 1;
	}
	return add_level(draft, memory, size);
}

static cudaError_t take_levels(struct draft *draft, const struct texture_request *request,
			       const struct cudaArray *levels, uint32_t count)
{
	uint32_t first = request->view.firstMipmapLevel;
	uint32_t last = request->has_view ? request->view.lastMipmapLevel : count - 1;

	if (first > last || last >= count)
		return cudaErrorInvalidValue;
	TRY(check_owner(draft, levels->holding.context));
	TRY(choose_format(draft, request, levels));
	draft->texels = levels->holding.address;
	draft->array_flags = levels->flags;
	draft->axis_count = levels->extent.height ? 2 : 1;
	if (levels->extent.depth && !(levels->flags & (cudaArrayLayered | cudaArrayCubemap)))
		draft->axis_count = 3;
	for (uint32_t level = first; level <= last; level++)
		TRY(add_array(draft, request, &levels[level]));
	return cudaSuccess;
}

static cudaError_t take_resource(struct draft *draft, const struct texture_request *request)
{
	const struct cudaResourceDesc *resource = &request->resource;

	switch (resource->resType) {
	case cudaResourceTypeArray:
		TRY(array_check(resource->array));
		return take_levels(draft, request, resource->array, 1);
	case cudaResourceTypeMipmappedArray:
		TRY(mipmap_check(resource->mipmap));
		return take_levels(draft, request, resource->mipmap->levels,
				   resource->mipmap->level_count);
	case cudaResourceTypeLinear:
		return request->has_view ? cudaErrorInvalidValue : take_linear(draft, resource);
	case cudaResourceTypePitch2D:
		return request->has_view ? cudaErrorInvalidValue : take_pitched(draft, resource);
	}
	return cudaErrorInvalidValue;
}

static cudaError_t refuse_unsupported(const struct draft *draft,
				      const struct cudaTextureDesc *sampling)
{
	if (sampling->sRGB && draft->format.x == 8 &&
	    draft->format.f == cudaChannelFormatKindUnsigned)
		return api_unsupported("an sRGB texture");
	if (sampling->seamlessCubemap && (draft->array_flags & cudaArrayCubemap))
		return api_unsupported("a seamless cubemap");
	if (sampling->maxAnisotropy > 1 && draft->descriptor.level_count > 1)
		return api_unsupported("anisotropic filtering");
	return cudaSuccess;
}

static cudaError_t set_format(struct draft *draft, const struct cudaTextureDesc *sampling)
{
	bool is_float = draft->format.f == cudaChannelFormatKindFloat;
	bool normalizes = sampling->readMode == cudaReadModeNormalizedFloat ||
			  (draft->views_floats && !is_float && draft->format.x < 32);
	bool blends_texels = sampling->filterMode == cudaFilterModeLinear;
	bool blends_levels = sampling->mipmapFilterMode == cudaFilterModeLinear &&
			     draft->descriptor.level_count > 1;
	uint32_t *format = &draft->descriptor.format;

	if (sampling->filterMode > cudaFilterModeLinear ||
	    sampling->readMode > cudaReadModeNormalizedFloat)
		return cudaErrorInvalidValue;
	if (!is_float && (blends_texels || blends_levels) && (!normalizes || draft->format.x == 32))
		return cudaErrorInvalidFilterSetting;
	if (normalizes && (is_float || draft->format.x == 32))
		return cudaErrorInvalidNormSetting;
	*format = (uint32_t)__builtin_ctz(component_bytes(draft));
	*format |= draft->format.f == cudaChannelFormatKindSigned ? TEXEL_SIGNED : 0;
	*format |= is_float ? TEXEL_FLOAT : 0;
	*format |= normalizes ? TEXEL_NORMALIZED : 0;
	*format |= blends_texels || blends_levels ? TEXEL_BLENDS : 0;
	*format |= blends_levels ? TEXEL_BLENDS_LEVELS : 0;
	draft->descriptor.channel_count = channels_count(&draft->format);
	return cudaSuccess;
}

static cudaError_t set_axes(struct draft *draft, const struct cudaTextureDesc *sampling)
{
	bool is_cube = draft->array_flags & cudaArrayCubemap;
	bool is_linear = sampling->filterMode == cudaFilterModeLinear;
	bool is_normalized = sampling->normalizedCoords || is_cube;
	uint32_t blended_axes = draft->axis_count;

	for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++) {
		enum cudaTextureAddressMode mode = sampling->addressMode[axis];

		if (mode > cudaAddressModeBorder)
			return cudaErrorInvalidValue;
		if (!is_normalized && mode != cudaAddressModeBorder)
			mode = cudaAddressModeClamp;
		draft->descriptor.axes[axis] = mode | (is_linear ? AXIS_LINEAR : 0) |
					       (is_normalized ? AXIS_NORMALIZED : 0);
	}
	/* A line is read along its upper edge, which matters only if a border lies above it. */
	if (blended_axes == 1 && sampling->addressMode[1] == cudaAddressModeBorder &&
	    !(draft->array_flags & cudaArrayLayered))
		blended_axes = 2;
	if (blended_axes == 1)
		draft->descriptor.axes[1] = cudaAddressModeClamp;
	draft->descriptor.corner_count = is_linear ? 1u << blended_axes : 1;
	return cudaSuccess;
}

/* NaN gives LEAST. */
static float clamp(float value, float least, float greatest)
{
	return value > least ? MIN(value, greatest) : least;
}

static uint32_t float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof bits);
	return bits;
}

/* Rounded towards zero. */
static uint32_t half_bits(float value)
{
	const uint32_t infinity = 0x7c00;
	uint32_t sign = float_bits(value) >> 16 & 0x8000;
	float size = sign ? -value : value;

	if (size < 0x1p-14f)
		return sign | (uint32_t)(size * 0x1p24f);
	if (size < 0x1p16f)
		return sign | float_bits(size * 0x1p-112f) >> 13;
	return sign | (size < __builtin_inff() ? infinity - 1
					       : infinity | (float_bits(size) >> 13 & 0x200));
}

/* A component that is read as an integer gets the low bits of the float, as on the hardware. */
static uint32_t encode_border(const struct draft *draft, float color)
{
	uint32_t format = draft->descriptor.format;
	bool is_signed = format & TEXEL_SIGNED;

	if (format & TEXEL_NORMALIZED)
		return (uint32_t)(int32_t)(clamp(color, is_signed ? -1 : 0, 1) *
					   (float)((1 << (draft->format.x - is_signed)) - 1));
	return (format & TEXEL_FLOAT) && draft->format.x == 16 ? half_bits(color)
							       : float_bits(color);
}

static void set_border_and_levels(struct draft *draft, const struct cudaTextureDesc *sampling)
{
	struct texture_descriptor *descriptor = &draft->descriptor;
	float last_level = (float)(descriptor->level_count - 1);

	for (uint32_t channel = 0; channel < TEXTURE_CHANNELS; channel++)
		descriptor->border[channel] = encode_border(draft, sampling->borderColor[channel]);
	descriptor->level_bias = sampling->mipmapLevelBias;
	descriptor->least_level = clamp(sampling->minMipmapLevelClamp, 0, last_level);
	descriptor->greatest_level =
		clamp(sampling->maxMipmapLevelClamp, descriptor->least_level, last_level);
}

cudaError_t texture_describe(struct context *context, const struct texture_request *request,
			     uint64_t address)
{
	struct cudaTextureDesc sampling = request->sampling;
	struct draft draft = { .context = context };

	if (request->resource.resType == cudaResourceTypeLinear)
		sampling.filterMode = cudaFilterModePoint;
	TRY(take_resource(&draft, request));
	TRY(refuse_unsupported(&draft, &sampling));
	TRY(set_format(&draft, &sampling));
	TRY(set_axes(&draft, &sampling));
	set_border_and_levels(&draft, &sampling);
	draft.descriptor.texel_offset = draft.texels - address;
	return transfer_write(context, address, &draft.descriptor, sizeof draft.descriptor);
}
