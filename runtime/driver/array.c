/* Arrays, textures and surfaces. The handles are the runtime's, and only the descriptions differ.
 */
#include <string.h>

#include "lib/macros.h"
#include "runtime/driver/call.h"
#include "runtime/texture/array.h"
#include "runtime/texture/types.h"

enum {
	TEXTURE_READ_AS_INTEGER = 0x01,
	TEXTURE_NORMALIZED_COORDINATES = 0x02,
	TEXTURE_SRGB = 0x10,
	TEXTURE_SEAMLESS_CUBEMAP = 0x40,
};

struct element {
	int format; /* a CUarray_format */
	unsigned int channels;
};

struct plane_description {
	size_t width;
	size_t height;
	struct element element;
};

struct box_description {
	struct cudaExtent extent;
	struct element element;
	unsigned int flags;
};

/* The start of a CUDA_RESOURCE_DESC. Only memory, not an array, has what follows `start`. */
struct resource {
	int type;
	void *start;
	struct element element;
	size_t width; /* of linear memory, in bytes */
	size_t height;
	size_t pitch;
};

struct sampling {
	int address_modes[3];
	int filter_mode;
	unsigned int flags;
	unsigned int anisotropy;
	int level_filter_mode;
	float level_bias;
	float least_level;
	float greatest_level;
	float border[4];
};

static const struct format {
	int format;
	int kind;
	int bits;
} formats[] = {
	{ 0x01, cudaChannelFormatKindUnsigned, 8 },  { 0x02, cudaChannelFormatKindUnsigned, 16 },
	{ 0x03, cudaChannelFormatKindUnsigned, 32 }, { 0x08, cudaChannelFormatKindSigned, 8 },
	{ 0x09, cudaChannelFormatKindSigned, 16 },   { 0x0a, cudaChannelFormatKindSigned, 32 },
	{ 0x10, cudaChannelFormatKindFloat, 16 },    { 0x20, cudaChannelFormatKindFloat, 32 },
};

static cudaError_t convert_element(struct cudaChannelFormatDesc *result, struct element element)
{
	unsigned int count = element.channels;

	if (count != 1 && count != 2 && count != 4)
		return cudaErrorInvalidValue;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		int bits = formats[i].bits;

		if (formats[i].format != element.format)
			continue;
		*result = (struct cudaChannelFormatDesc){ bits, count > 1 ? bits : 0,
							  count > 2 ? bits : 0,
							  count > 2 ? bits : 0, formats[i].kind };
		return cudaSuccess;
	}
	return api_unsupported("an array format other than plain integers and floats");
}

static cudaError_t create_box(struct cudaArray **array, const struct box_description *box)
{
	struct cudaChannelFormatDesc format;

	if (!box)
		return cudaErrorInvalidValue;
	TRY(convert_element(&format, box->element));
	return cudaMalloc3DArray(array, &format, box->extent, box->flags);
}

static cudaError_t create_plane(struct cudaArray **array, const struct plane_description *plane)
{
	if (!plane)
		return cudaErrorInvalidValue;
	return create_box(array, &(struct box_description){
					 { plane->width, plane->height, 0 }, plane->element, 0 });
}

static cudaError_t describe_box(struct box_description *box, const void *array)
{
	struct cudaChannelFormatDesc format;

	if (!box)
		return cudaErrorInvalidValue;
	TRY(cudaArrayGetInfo(&format, &box->extent, &box->flags, array));
	box->element = (struct element){ .channels = channels_count(&format) };
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].kind == format.f && formats[i].bits == format.x)
			box->element.format = formats[i].format;
	return cudaSuccess;
}

static cudaError_t describe_plane(struct plane_description *plane, const void *array)
{
	struct box_description box;

	TRY(describe_box(&box, array));
	return STORE(plane, ((struct plane_description){ box.extent.width, box.extent.height,
							 box.element }));
}

/* FORMAT gets that of the resource's elements. */
static cudaError_t convert_resource(struct cudaResourceDesc *result,
				    struct cudaChannelFormatDesc *format,
				    const struct resource *resource)
{
	if (!resource)
		return cudaErrorInvalidValue;
	*result = (struct cudaResourceDesc){ .resType = resource->type, .array = resource->start };
	if (resource->type != cudaResourceTypeLinear && resource->type != cudaResourceTypePitch2D)
		return cudaArrayGetInfo(format, NULL, NULL, resource->start);
	TRY(convert_element(format, resource->element));
	/* Linear memory's description is the start of this. */
	result->pitch2D.desc = *format;
	result->pitch2D.width = resource->width;
	result->pitch2D.height = resource->height;
	result->pitch2D.pitchInBytes = resource->pitch;
	return cudaSuccess;
}

static cudaError_t create_texture(uint64_t *handle, const struct resource *resource,
				  const struct sampling *given, const void *view)
{
	struct cudaChannelFormatDesc format;
	struct cudaResourceDesc converted;
	struct cudaTextureDesc sampling;

	if (!given)
		return cudaErrorInvalidValue;
	TRY(convert_resource(&converted, &format, resource));
	sampling = (struct cudaTextureDesc){
		.addressMode = { given->address_modes[0], given->address_modes[1],
				 given->address_modes[2] },
		.filterMode = given->filter_mode,
		/* Only short integers are ever read as fractions. */
		.readMode = !(given->flags & TEXTURE_READ_AS_INTEGER) &&
			    format.f != cudaChannelFormatKindFloat && format.x < 32,
		.sRGB = (given->flags & TEXTURE_SRGB) != 0,
		.normalizedCoords = (given->flags & TEXTURE_NORMALIZED_COORDINATES) != 0,
		.maxAnisotropy = given->anisotropy,
		.seamlessCubemap = (given->flags & TEXTURE_SEAMLESS_CUBEMAP) != 0,
	};
	memcpy(sampling.borderColor, given->border, sizeof given->border);
	return cudaCreateTextureObject(handle, &converted, &sampling, view);
}

static cudaError_t create_surface(uint64_t *handle, const struct resource *resource)
{
	struct cudaChannelFormatDesc format;
	struct cudaResourceDesc converted;

	TRY(convert_resource(&converted, &format, resource));
	return cudaCreateSurfaceObject(handle, &converted);
}

DRIVER_FUNCTION(cuArrayCreate_v2, NEEDS_CONTEXT,
		(struct cudaArray * *array, const struct plane_description *plane),
		create_plane(array, plane))

DRIVER_FUNCTION(cuArray3DCreate_v2, NEEDS_CONTEXT,
		(struct cudaArray * *array, const struct box_description *box),
		create_box(array, box))

DRIVER_FUNCTION(cuArrayGetDescriptor_v2, NEEDS_INIT,
		(struct plane_description * plane, const void *array), describe_plane(plane, array))

DRIVER_FUNCTION(cuArray3DGetDescriptor_v2, NEEDS_INIT,
		(struct box_description * box, const void *array), describe_box(box, array))

DRIVER_FUNCTION(cuTexObjectCreate, NEEDS_CONTEXT,
		(uint64_t * handle, const struct resource *resource,
		 const struct sampling *sampling, const void *view),
		create_texture(handle, resource, sampling, view))

DRIVER_FUNCTION(cuSurfObjectCreate, NEEDS_CONTEXT,
		(uint64_t * handle, const struct resource *resource),
		create_surface(handle, resource))

DRIVER_FUNCTION(cuArrayDestroy, NEEDS_INIT, (void *array),
		array ? cudaFreeArray(array) : cudaErrorInvalidResourceHandle)
