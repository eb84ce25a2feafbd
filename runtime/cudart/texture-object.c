/* The runtime's calls for texture and surface objects. */
#include <string.h>

#include "runtime/cudart/export.h"
#include "runtime/submit/lifetime.h"
#include "runtime/texture/array.h"
#include "runtime/texture/object.h"

#define SAMPLING_SIZE sizeof(struct cudaTextureDesc)
#define SAMPLING_SIZE_IN_CUDA_11 offsetof(struct cudaTextureDesc, seamlessCubemap)

static cudaError_t create_surface(uint64_t *handle, const struct cudaResourceDesc *resource)
{
	if (!resource || resource->resType != cudaResourceTypeArray)
		return cudaErrorInvalidValue;
	return IN_CONTEXT(texture_create(context, handle,
					 &(struct texture_request){ .resource = *resource }));
}

static cudaError_t create(uint64_t *handle, const struct cudaResourceDesc *resource,
			  const void *sampling, size_t sampling_size,
			  const struct cudaResourceViewDesc *view)
{
	struct texture_request request = { .has_view = view };

	if (!resource)
		return cudaErrorInvalidValue;
	if (!sampling)
		return cudaErrorInvalidResourceHandle;
	request.resource = *resource;
	memcpy(&request.sampling, sampling, sampling_size);
	if (view)
		request.view = *view;
	return IN_CONTEXT(texture_create(context, handle, &request));
}

/* Copy out the part of the object's request that starts at OFFSET. */
static cudaError_t tell(void *result, uint64_t handle, size_t offset, size_t size)
{
	const struct texture_request *request;

	TRY(texture_find_request(handle, &request));
	if (!result)
		return cudaErrorInvalidValue;
	memcpy(result, (const char *)request + offset, size);
	return cudaSuccess;
}

#define TELL(result, handle, part, size) \
	tell(result, handle, offsetof(struct texture_request, part), size)

static cudaError_t get_linear_limit(size_t *width, const struct cudaChannelFormatDesc *format,
				    int ordinal)
{
	TRY(device_check(ordinal));
	if (!width || !format)
		return cudaErrorInvalidValue;
	TRY(channels_check(format));
	*width = LINEAR_WIDTH_LIMIT;
	return cudaSuccess;
}

#define SAMPLING_FUNCTIONS(creator, getter, size)                                     \
	API_FUNCTION(creator,                                                         \
		     (uint64_t * handle, const struct cudaResourceDesc *resource,     \
		      const void *sampling, const struct cudaResourceViewDesc *view), \
		     create(handle, resource, sampling, size, view))                  \
	API_FUNCTION(getter, (void *result, uint64_t handle), TELL(result, handle, sampling, size))

SAMPLING_FUNCTIONS(cudaCreateTextureObject, cudaGetTextureObjectTextureDesc, SAMPLING_SIZE)
SAMPLING_FUNCTIONS(cudaCreateTextureObject_v2, cudaGetTextureObjectTextureDesc_v2, SAMPLING_SIZE)
SAMPLING_FUNCTIONS(cudaCreateTextureObject_cuda11, cudaGetTextureObjectTextureDesc_cuda11,
		   SAMPLING_SIZE_IN_CUDA_11)

API_FUNCTION(cudaCreateSurfaceObject, (uint64_t * handle, const struct cudaResourceDesc *resource),
	     create_surface(handle, resource))

API_FUNCTION(cudaDestroyTextureObject, (uint64_t handle), texture_destroy(handle))

API_FUNCTION(cudaDestroySurfaceObject, (uint64_t handle), texture_destroy(handle))

API_RENAMED(cudaGetTextureObjectResourceDesc, cudaGetSurfaceObjectResourceDesc,
	    (struct cudaResourceDesc * result, uint64_t handle),
	    TELL(result, handle, resource, sizeof *result))

API_FUNCTION(cudaGetTextureObjectResourceViewDesc,
	     (struct cudaResourceViewDesc * result, uint64_t handle),
	     TELL(result, handle, view, sizeof *result))

API_FUNCTION(cudaDeviceGetTexture1DLinearMaxWidth,
	     (size_t * width, const struct cudaChannelFormatDesc *format, int ordinal),
	     get_linear_limit(width, format, ordinal))
