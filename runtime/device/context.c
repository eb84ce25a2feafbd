#include "runtime/device/context.h"

#include <stdlib.h>

#include "runtime/allocation/mirror.h"
#include "runtime/allocation/ownership.h"
#include "runtime/allocation/pool.h"
#include "runtime/base/status.h"
#include "runtime/cpu/cpu.h"
#include "runtime/device/completion.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/graph-memory.h"
#include "runtime/memory/memory-model.h"
#include "runtime/services/fault.h"
#include "runtime/stream/stream.h"
#include "runtime/submit/worker.h"
#include "runtime/workarounds/shelter.h"

static const size_t default_limits[CUDA_LIMIT_COUNT] = {
	[cudaLimitStackSize] = 1024,
	[cudaLimitPrintfFifoSize] = 1 << 20,
	[cudaLimitMallocHeapSize] = 8 << 20,
	[cudaLimitDevRuntimeSyncDepth] = 2,
	[cudaLimitDevRuntimePendingLaunchCount] = 2048,
	[cudaLimitMaxL2FetchGranularity] = 64,
};

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static struct context *_Atomic contexts[DEVICE_LIMIT];
static _Thread_local int current_ordinal;

static void restore_settings(struct context *context)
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
	if (device->runs_on_our_threads)
		cpu_context_on_fault(context->opencl, completion_report_bad_address, context);
	context->service_queue = clCreateCommandQueue(context->opencl, device->id, 0, &result);
	TRY(status_from_opencl(result, "create a queue"));
	return stream_create_legacy(context);
}

static void discard(struct context *context)
{
	if (context->service_queue)
		clReleaseCommandQueue(context->service_queue);
	if (context->opencl)
		clReleaseContext(context->opencl);
	free(context);
}

static cudaError_t start(const struct device *device)
{
	struct context *context = malloc(sizeof *context);
	cudaError_t status;

	if (!context)
		return cudaErrorMemoryAllocation;
	*context = (struct context){
		.device = device,
		.memory = device->uses_svm ? &svm_memory : &buffer_memory,
		.generation = 1,
		.staging_lock = PTHREAD_MUTEX_INITIALIZER,
		.fault_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.spare_streams = STAILQ_HEAD_INITIALIZER(context->spare_streams),
	};
	restore_settings(context);
	status = open_device(context);
	if (status != cudaSuccess) {
		discard(context);
		return status;
	}
	contexts[device->ordinal] = context;
	return cudaSuccess;
}

struct start_request {
	const struct device *device;
	cudaError_t status;
};

static void start_sheltered(void *argument)
{
	struct start_request *request = argument;

	request->status = start(request->device);
}

static cudaError_t start_once(int ordinal)
{
	struct start_request request = { .status = cudaSuccess };

	TRY(device_get(ordinal, &request.device));
	pthread_mutex_lock(&start_lock);
	if (!contexts[ordinal] && !shelter_start_driver(start_sheltered, &request))
		request.status = cudaErrorCudartUnloading;
	pthread_mutex_unlock(&start_lock);
	return request.status;
}

struct context *context_if_started(int ordinal)
{
	return ordinal >= 0 && ordinal < DEVICE_LIMIT ? contexts[ordinal] : NULL;
}

cudaError_t context_get(int ordinal, struct context **context)
{
	if (!context_if_started(ordinal))
		TRY(start_once(ordinal));
	*context = contexts[ordinal];
	return (*context)->sticky_error;
}

cudaError_t context_current(struct context **context)
{
	return context_get(current_ordinal, context);
}

int context_current_ordinal(void)
{
	return current_ordinal;
}

cudaError_t context_make_current(int ordinal)
{
	const struct device *device;

	TRY(device_get(ordinal, &device));
	current_ordinal = ordinal;
	ownership_choose(NULL);
	return cudaSuccess;
}

cudaError_t context_synchronize(struct context *context)
{
	if (worker_is_calling())
		return cudaErrorNotPermitted;
	stream_wait_for_all(context);
	pool_collect();
	return fault_check(context);
}

void context_reset(struct context *context)
{
	context_synchronize(context);
	/* Its kernels may still be using the memory. */
	if (context->is_hung)
		return;
	capture_forget_device(context);
	graph_memory_reset(context);
	pool_reset(context);
	mirror_forget_all(context);
	pthread_mutex_lock(&context->lock);
	stream_reset_all(context);
	heap_release_all(context);
	context->services = 0;
	context->grid_workspace = 0;
	completion_replace(&context->last_cooperative, NULL);
	restore_settings(context);
	if (context->device->runs_on_our_threads)
		cpu_context_recover(context->opencl);
	context->generation++;
	context->sticky_error = cudaSuccess;
	pthread_mutex_unlock(&context->lock);
}

cudaError_t context_fail(struct context *context, cudaError_t status)
{
	cudaError_t earlier = cudaSuccess;

	if (atomic_compare_exchange_strong(&context->sticky_error, &earlier, status))
		return status;
	return earlier;
}
