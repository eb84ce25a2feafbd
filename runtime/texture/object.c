#include "runtime/texture/object.h"

#include <stdlib.h>

#include "runtime/memory/memory-model.h"
#include "runtime/texture/holding.h"

struct texture_object {
	struct holding holding;
	struct texture_request request;
};

static void forget(struct texture_object *object)
{
	handle_remove(HANDLE_TEXTURE, &object->holding.handle);
	free(object);
}

static cudaError_t publish(struct texture_object *object)
{
	struct holding *holding = &object->holding;
	const void *key = memory_pointer(holding->address);
	struct texture_object *before_reset = handle_find(HANDLE_TEXTURE, key);

	if (before_reset)
		forget(before_reset);
	TRY(texture_describe(holding->context, &object->request, holding->address));
	return handle_add(HANDLE_TEXTURE, &holding->handle, key) ? cudaSuccess
								 : cudaErrorMemoryAllocation;
}

cudaError_t texture_create(struct context *context, uint64_t *handle,
			   const struct texture_request *request)
{
	struct texture_object *object;
	cudaError_t status;

	if (!handle)
		return cudaErrorInvalidValue;
	object = calloc(1, sizeof *object);
	if (!object)
		return cudaErrorMemoryAllocation;
	object->request = *request;
	status = holding_allocate(context, &object->holding, sizeof(struct texture_descriptor));
	if (status == cudaSuccess)
		status = publish(object);
	if (status == cudaSuccess) {
		*handle = object->holding.address;
		return cudaSuccess;
	}
	if (object->holding.address)
		heap_free(object->holding.address);
	free(object);
	return status;
}

cudaError_t texture_destroy(uint64_t handle)
{
	struct texture_object *object = holding_find(HANDLE_TEXTURE, memory_pointer(handle));
	struct holding memory;

	if (!object)
		return handle ? cudaErrorInvalidValue : cudaSuccess;
	memory = object->holding;
	forget(object);
	return holding_retire(&memory);
}

cudaError_t texture_find_request(uint64_t handle, const struct texture_request **request)
{
	const struct texture_object *object = holding_find(HANDLE_TEXTURE, memory_pointer(handle));

	if (!object)
		return cudaErrorInvalidValue;
	*request = &object->request;
	return cudaSuccess;
}
