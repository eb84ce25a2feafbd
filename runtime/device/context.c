#include "runtime/device/context.h"

#include <stdlib.h>

#include "runtime/base/status.h"

static const size_t default_limits[CUDA_LIMIT_COUNT] = {
	[cudaLimitStackSize] = 1024,
	[cudaLimitPrintfFifoSize] = 1 << 20,
	[cudaLimitMallocHeapSize] = 8 << 20,
	[cudaLimitDevRuntimeSyncDepth] = 2,
	[cudaLimitDevRuntimePendingLaunchCount] = 2048,
	[cudaLimitMaxL2FetchGranularity] = 64,
};

static struct context *_Atomic contexts[DEVICE_LIMIT];

void context_restore_settings(struct context *context)
{
	context->flags = 0;
	context->cache_preference = 0;
	context->peers = 0;
	for (size_t limit = 0; limit < CUDA_LIMIT_COUNT; limit++)
		context->limits[limit] = default_limits[limit];
}

static cudaError_t open_device(struct context *context)
{
	const struct device *device = context->device;
	const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
						     (cl_context_properties)device->platform, 0 };
	cl_int result;

	context->opencl = clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
	TRY(status_from_opencl(result, "open the device"));
	context->service_queue = clCreateCommandQueue(context->opencl, device->id, 0, &result);
	return status_from_opencl(result, "create a queue");
}

void context_discard(struct context *context)
{
	if (context->service_queue)
		clReleaseCommandQueue(context->service_queue);
	if (context->opencl)
		clReleaseContext(context->opencl);
	free(context);
}

cudaError_t context_create(const struct device *device, struct context **created)
{
	struct context *context = malloc(sizeof *context);
	cudaError_t status;

	if (!context)
		return cudaErrorMemoryAllocation;
	*context = (struct context){
		.device = device,
		.generation = 1,
		.staging_lock = LOCK_INITIALIZER(LOCK_STAGING),
		.children_lock = LOCK_INITIALIZER(LOCK_CHILDREN),
		.fault_lock = LOCK_INITIALIZER(LOCK_FAULTS),
		.lock = LOCK_INITIALIZER(LOCK_CONTEXT),
		.spare_streams = STAILQ_HEAD_INITIALIZER(context->spare_streams),
	};
	context_restore_settings(context);
	status = open_device(context);
	if (status == cudaSuccess)
		*created = context;
	else
		context_discard(context);
	return status;
}

void context_publish(struct context *context)
{
	contexts[context->device->ordinal] = context;
}

struct context *context_if_started(int ordinal)
{
	return ordinal >= 0 && ordinal < DEVICE_LIMIT ? contexts[ordinal] : NULL;
}

cudaError_t context_fail(struct context *context, cudaError_t status)
{
	cudaError_t earlier = cudaSuccess;

	if (atomic_compare_exchange_strong(&context->sticky_error, &earlier, status))
		return status;
	return earlier;
}
