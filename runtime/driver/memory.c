/* Allocating, and asking about addresses. A CUdeviceptr is passed as a pointer is. */
#include "runtime/driver/call.h"
#include "runtime/driver/context-stack.h"
#include "runtime/memory/heap.h"

enum pointer_attribute {
	POINTER_CONTEXT = 1,
	POINTER_MEMORY_TYPE,
	POINTER_ON_DEVICE,
	POINTER_ON_HOST,
	POINTER_PEER_TOKENS,
	POINTER_SYNC_MEMOPS,
	POINTER_BUFFER_ID,
	POINTER_IS_MANAGED,
	POINTER_ORDINAL,
	POINTER_CAN_BE_SHARED,
	POINTER_RANGE_START,
	POINTER_RANGE_SIZE,
	POINTER_IS_MAPPED,
	POINTER_HANDLE_TYPES,
	POINTER_ALLOWS_RDMA,
	POINTER_ACCESS_FLAGS,
	POINTER_POOL,
	POINTER_MAPPING_SIZE,
	POINTER_MAPPING_START,
	POINTER_BLOCK_ID,
	POINTER_ALLOWS_DECOMPRESSION,
};

/* All zeros for memory that is not CUDA's. */
struct pointer_facts {
	struct cudaPointerAttributes attributes;
	struct allocation allocation;
};

static cudaError_t allocate_pitched(void **pointer, size_t *pitch, size_t width, size_t height,
				    unsigned int element_size)
{
	if (!width || !height || (element_size != 4 && element_size != 8 && element_size != 16))
		return cudaErrorInvalidValue;
	return cudaMallocPitch(pointer, pitch, width, height);
}

static cudaError_t get_range(uint64_t *base, size_t *size, uint64_t address)
{
	struct allocation allocation;

	if (!heap_find(address, &allocation))
		return DRIVER_NOT_FOUND;
	if (base)
		*base = allocation.address;
	if (size)
		*size = allocation.size;
	return cudaSuccess;
}

static cudaError_t examine(const void *pointer, struct pointer_facts *facts)
{
	*facts = (struct pointer_facts){ 0 };
	TRY(cudaPointerGetAttributes(&facts->attributes, pointer));
	heap_find((uintptr_t)pointer, &facts->allocation);
	return cudaSuccess;
}

static cudaError_t store_attribute(void *result, enum pointer_attribute attribute,
				   const struct pointer_facts *facts)
{
	const struct cudaPointerAttributes *known = &facts->attributes;
	bool is_ours = known->type != cudaMemoryTypeUnregistered;
	bool is_managed = known->type == cudaMemoryTypeManaged;

	switch (attribute) {
	case POINTER_CONTEXT:
		return STORE((void **)result,
			     is_ours ? driver_context_of_device(known->device) : NULL);
	case POINTER_MEMORY_TYPE:
		return STORE((int *)result, is_managed ? cudaMemoryTypeDevice : known->type);
	case POINTER_ON_DEVICE:
		return STORE((void **)result, known->devicePointer);
	case POINTER_ON_HOST:
		return STORE((void **)result, known->hostPointer);
	case POINTER_IS_MANAGED:
		return STORE((int *)result, is_managed);
	case POINTER_ORDINAL:
		return STORE((int *)result, known->device);
	case POINTER_RANGE_START:
	case POINTER_MAPPING_START:
		return STORE((uint64_t *)result, facts->allocation.address);
	case POINTER_RANGE_SIZE:
	case POINTER_MAPPING_SIZE:
		return STORE((size_t *)result, facts->allocation.size);
	case POINTER_BUFFER_ID:
	case POINTER_BLOCK_ID:
		return STORE((uint64_t *)result, facts->allocation.id);
	case POINTER_SYNC_MEMOPS:
		return STORE((int *)result, is_ours && known->type != cudaMemoryTypeHost);
	case POINTER_IS_MAPPED:
		return STORE((int *)result, is_ours);
	case POINTER_ACCESS_FLAGS:
		return STORE((int *)result, is_ours ? ACCESS_READ_WRITE : 0);
	case POINTER_POOL:
		return STORE((void **)result, facts->allocation.pool);
	case POINTER_HANDLE_TYPES:
		return STORE((uint64_t *)result, 0);
	case POINTER_CAN_BE_SHARED:
	case POINTER_ALLOWS_RDMA:
	case POINTER_ALLOWS_DECOMPRESSION:
		return STORE((int *)result, false);
	case POINTER_PEER_TOKENS:
		return api_unsupported("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
	}
	return cudaErrorInvalidValue;
}

static cudaError_t get_attribute(void *result, enum pointer_attribute attribute,
				 const void *pointer)
{
	struct pointer_facts facts;

	TRY(examine(pointer, &facts));
	if (facts.attributes.type == cudaMemoryTypeUnregistered ||
	    (attribute == POINTER_ON_HOST && !facts.attributes.hostPointer))
		return cudaErrorInvalidValue;
	return store_attribute(result, attribute, &facts);
}

static cudaError_t get_attributes(unsigned int count, const enum pointer_attribute *attributes,
				  void **results, const void *pointer)
{
	struct pointer_facts facts;

	if (!count || !attributes || !results)
		return cudaErrorInvalidValue;
	TRY(examine(pointer, &facts));
	for (unsigned int i = 0; i < count; i++)
		TRY(store_attribute(results[i], attributes[i], &facts));
	return cudaSuccess;
}

DRIVER_FUNCTION(cuMemAlloc_v2, NEEDS_CONTEXT, (void **pointer, size_t size),
		size ? cudaMalloc(pointer, size) : cudaErrorInvalidValue)

DRIVER_FUNCTION(cuMemAllocManaged, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned int flags),
		size ? cudaMallocManaged(pointer, size, flags) : cudaErrorInvalidValue)

DRIVER_FUNCTION(cuMemAllocPitch_v2, NEEDS_CONTEXT,
		(void **pointer, size_t *pitch, size_t width, size_t height,
		 unsigned int element_size),
		allocate_pitched(pointer, pitch, width, height, element_size))

DRIVER_FUNCTION(cuMemGetAddressRange_v2, NEEDS_CONTEXT,
		(uint64_t * base, size_t *size, uint64_t address), get_range(base, size, address))

DRIVER_FUNCTION(cuPointerGetAttribute, NEEDS_INIT,
		(void *result, enum pointer_attribute attribute, const void *pointer),
		get_attribute(result, attribute, pointer))

DRIVER_FUNCTION(cuPointerGetAttributes, NEEDS_INIT,
		(unsigned int count, const enum pointer_attribute *attributes, void **results,
		 const void *pointer),
		get_attributes(count, attributes, results, pointer))

DRIVER_TWINS(cuMemPrefetchAsync, _ptsz,
	     (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
	     cudaMemPrefetchAsync_cuda12(pointer, size, ordinal, OR_DEFAULT(stream)))
