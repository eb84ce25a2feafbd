#include "runtime/base/status.h"

#include <CL/cl.h>
#include <stdlib.h>

#include "lib/map.h"
#include "runtime/base/lock.h"
#include "runtime/base/log.h"

/* Programs compare with this text. */
static const char unrecognized[] = "unrecognized error code";

const char *status_name(cudaError_t status)
{
	switch (status) {
#define CUDA_ERROR(name, number, text) \
	case name:                     \
		return #name;
#include "api/cudart-errors.def"
#undef CUDA_ERROR
	}
	return unrecognized;
}

const char *status_text(cudaError_t status)
{
	switch (status) {
#define CUDA_ERROR(name, number, text) \
	case name:                     \
		return text;
#include "api/cudart-errors.def"
#undef CUDA_ERROR
	}
	return unrecognized;
}

static cudaError_t nearest_status(cl_int result)
{
	switch (result) {
	case CL_MEM_OBJECT_ALLOCATION_FAILURE:
	case CL_OUT_OF_HOST_MEMORY:
		return cudaErrorMemoryAllocation;
	case CL_OUT_OF_RESOURCES:
	case CL_INVALID_WORK_GROUP_SIZE:
		return cudaErrorLaunchOutOfResources;
	case CL_DEVICE_NOT_AVAILABLE:
		return cudaErrorDevicesUnavailable;
	default:
		return cudaErrorUnknown;
	}
}

cudaError_t status_from_opencl(int32_t result, const char *action)
{
	if (result == CL_SUCCESS)
		return cudaSuccess;
	if (result == OPENCL_KERNEL_FAULTED)
		return cudaErrorIllegalAddress;
	log_problem("cannot %s: OpenCL error %d", action, result);
	return nearest_status(result);
}

cudaError_t api_unsupported(const char *what)
{
	static struct lock lock = LOCK_INITIALIZER(LOCK_UNSUPPORTED);
	static struct map reported;

	lock_take(&lock);
	if (!map_get_name(&reported, what)) {
		char *copy = strdup(what);
		void **slot = copy ? map_name_slot(NULL, &reported, copy) : NULL;

		log_problem("%s is not supported", what);
		if (slot)
			*slot = copy;
		else
			free(copy);
	}
	lock_release(&lock);
	return cudaErrorNotSupported;
}
