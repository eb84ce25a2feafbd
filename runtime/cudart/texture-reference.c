/* The runtime's calls for texture and surface references. */
#include "runtime/base/log.h"
#include "runtime/cudart/export.h"
#include "runtime/submit/lifetime.h"
#include "runtime/texture/array.h"
#include "runtime/texture/reference.h"

static void register_reference(struct module *module, const char *name, const void *symbol,
			       enum reference_kind kind)
{
	if (!module || !reference_register(module, name, symbol, kind))
		log_problem("cannot register %s: out of memory", name);
}

/* A texture starts at an aligned address, and the program adds the difference to its indices. */
static cudaError_t align_start(const void *pointer, size_t *offset, void **start, size_t *skipped)
{
	*skipped = (uintptr_t)pointer % HEAP_ALIGNMENT;
	*start = memory_pointer((uintptr_t)pointer - *skipped);
	if (offset)
		*offset = *skipped;
	return offset || !*skipped ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t bind_linear(size_t *offset, const void *symbol, const void *pointer,
			       const struct cudaChannelFormatDesc *format, size_t size)
{
	struct texture_request request = { .resource.resType = cudaResourceTypeLinear };
	size_t skipped;

	if (!format)
		return cudaErrorInvalidChannelDescriptor;
	TRY(channels_check(format));
	TRY(align_start(pointer, offset, &request.resource.linear.devPtr, &skipped));

	/* The default size is UINT_MAX. */
	size_t limit = (size_t)LINEAR_WIDTH_LIMIT * channels_bytes(format);

	request.resource.linear.desc = *format;
	request.resource.linear.sizeInBytes = MIN(size, limit - skipped) + skipped;
	return IN_CONTEXT(reference_bind(context, symbol, &request, skipped));
}

static cudaError_t bind_pitched(size_t *offset, const void *symbol, const void *pointer,
				const struct cudaChannelFormatDesc *format, size_t width,
				size_t height, size_t pitch)
{
	struct texture_request request = { .resource.resType = cudaResourceTypePitch2D };
	size_t skipped;

	if (!format)
		return cudaErrorInvalidChannelDescriptor;
	TRY(channels_check(format));
	TRY(align_start(pointer, offset, &request.resource.pitch2D.devPtr, &skipped));
	request.resource.pitch2D.desc = *format;
	request.resource.pitch2D.width = width + skipped / channels_bytes(format);
	request.resource.pitch2D.height = height;
	request.resource.pitch2D.pitchInBytes = pitch;
	return IN_CONTEXT(reference_bind(context, symbol, &request, skipped));
}

static cudaError_t bind_array(const void *symbol, struct cudaResourceDesc resource,
			      const struct cudaChannelFormatDesc *format)
{
	if (!format)
		return cudaErrorInvalidChannelDescriptor;
	return IN_CONTEXT(reference_bind(
		context, symbol,
		&(struct texture_request){ .resource = resource, .format = *format }, 0));
}

static struct cudaResourceDesc array_resource(struct cudaArray *array)
{
	return (struct cudaResourceDesc){ .resType = cudaResourceTypeArray, .array = array };
}

static struct cudaResourceDesc mipmap_resource(struct cudaMipmappedArray *mipmap)
{
	return (struct cudaResourceDesc){ .resType = cudaResourceTypeMipmappedArray,
					  .mipmap = mipmap };
}

static cudaError_t get_reference(const void **result, const void *symbol, cudaError_t if_unknown)
{
	if (!result)
		return cudaErrorInvalidValue;
	if (!reference_exists(symbol))
		return if_unknown;
	*result = symbol;
	return cudaSuccess;
}

/* Unlike a variable's, the PTX name comes first here, and the C++ name second. */
EXPORT(void, __cudaRegisterTexture,
       (struct module * module, const void *symbol, const char *name, const char *unused,
	int geometry, int normalizes))
{
	(void)unused;
	(void)geometry;
	register_reference(module, name, symbol,
			   normalizes ? REFERENCE_NORMALIZING_TEXTURE : REFERENCE_TEXTURE);
}

EXPORT(void, __cudaRegisterSurface, (struct module * module, const void *symbol, const char *name))
{
	register_reference(module, name, symbol, REFERENCE_SURFACE);
}

API_FUNCTION(cudaBindTexture,
	     (size_t * offset, const void *symbol, const void *pointer,
	      const struct cudaChannelFormatDesc *format, size_t size),
	     bind_linear(offset, symbol, pointer, format, size))

API_FUNCTION(cudaBindTexture2D,
	     (size_t * offset, const void *symbol, const void *pointer,
	      const struct cudaChannelFormatDesc *format, size_t width, size_t height,
	      size_t pitch),
	     bind_pitched(offset, symbol, pointer, format, width, height, pitch))

API_FUNCTION(cudaBindTextureToArray,
	     (const void *symbol, struct cudaArray *array,
	      const struct cudaChannelFormatDesc *format),
	     bind_array(symbol, array_resource(array), format))

API_FUNCTION(cudaBindTextureToMipmappedArray,
	     (const void *symbol, struct cudaMipmappedArray *mipmap,
	      const struct cudaChannelFormatDesc *format),
	     bind_array(symbol, mipmap_resource(mipmap), format))

API_FUNCTION(cudaBindSurfaceToArray,
	     (const void *symbol, struct cudaArray *array,
	      const struct cudaChannelFormatDesc *format),
	     reference_exists(symbol) ? bind_array(symbol, array_resource(array), format)
				      : cudaErrorInvalidSurface)

API_FUNCTION(cudaUnbindTexture, (const void *symbol),
	     IN_CONTEXT(reference_bind(context, symbol, NULL, 0)))

API_FUNCTION(cudaGetTextureAlignmentOffset, (size_t * offset, const void *symbol),
	     offset ? IN_CONTEXT(reference_offset(context, symbol, offset)) : cudaErrorInvalidValue)

API_FUNCTION(cudaGetTextureReference, (const void **result, const void *symbol),
	     get_reference(result, symbol, cudaErrorInvalidTexture))

API_FUNCTION(cudaGetSurfaceReference, (const void **result, const void *symbol),
	     get_reference(result, symbol, cudaErrorInvalidSurface))
