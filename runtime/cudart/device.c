/* Choosing a device, its settings, and versions. */
#include "runtime/allocation/allocate.h"
#include "runtime/cudart/export.h"
#include "runtime/device/context.h"
#include "runtime/graph/capture.h"
#include "runtime/module/version.h"
#include "runtime/services/fault.h"
#include "runtime/submit/lifetime.h"
#include "translate/translate.h"

enum {
	SCHEDULE_FLAGS = 7,
	FOUR_BYTE_BANKS = 1,
	EIGHT_BYTE_BANKS = 2,
};

static cudaError_t synchronize(void)
{
	struct context *context;

	TRY(context_current(&context));
	TRY(capture_check_device(context));
	return context_synchronize(context);
}

static cudaError_t reset(void)
{
	const struct device *device;
	struct context *context;

	TRY(device_get(context_current_ordinal(), &device));
	context = context_if_started(device->ordinal);
	if (context)
		context_reset(context);
	api_forget_last_error();
	if (!context || !context->is_hung)
		return cudaSuccess;
	if (context->sticky_error == cudaErrorLaunchTimeout)
		return cudaErrorLaunchTimeout;
	/* As in CUDA, a GPU is of no more use to a process whose kernel has faulted. */
	context->sticky_error = cudaErrorDevicesUnavailable;
	return cudaSuccess;
}

static cudaError_t set_flags(int ordinal, unsigned int flags)
{
	unsigned int schedule = flags & SCHEDULE_FLAGS;
	struct context *context;

	TRY(context_get(ordinal, &context));
	if (flags & ~cudaDeviceMask || schedule & (schedule - 1))
		return cudaErrorInvalidValue;
	context->flags = flags;
	return cudaSuccess;
}

static cudaError_t initialise(int ordinal, unsigned int flags, unsigned int flags_are_valid)
{
	struct context *context;

	return flags_are_valid & 1 ? set_flags(ordinal, flags) : context_get(ordinal, &context);
}

static cudaError_t set_cache_preference(unsigned int preference)
{
	struct context *context;

	TRY(context_current(&context));
	if (preference > cudaFuncCachePreferEqual)
		return cudaErrorInvalidValue;
	context->cache_preference = (int)preference;
	return cudaSuccess;
}

/* Devices of the capability that we report have only banks of four bytes. */
static cudaError_t set_bank_size(unsigned int size)
{
	TRY(context_check());
	return size <= EIGHT_BYTE_BANKS ? cudaSuccess : cudaErrorInvalidValue;
}

/* The first is used. An empty list means the usual order. */
static cudaError_t set_valid_devices(const int *ordinals, int count)
{
	int known;

	TRY(device_count(&known));
	if (count < 0 || count > known || (count && !ordinals))
		return cudaErrorInvalidValue;
	for (int i = 0; i < count; i++)
		TRY(device_check(ordinals[i]));
	return count ? context_make_current(ordinals[0]) : cudaSuccess;
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value)
{
	struct context *context;

	TRY(context_current(&context));
	if (limit >= CUDA_LIMIT_COUNT)
		return cudaErrorInvalidValue;
	if (limit == cudaLimitStackSize && value > STACK_SIZE_LIMIT)
		return cudaErrorInvalidValue;
	if (limit == cudaLimitStackSize)
		value = align_up(value, STACK_SIZE_UNIT);
	if (value != context->limits[limit] && fault_has_fixed(context, limit))
		return cudaErrorInvalidValue;
	context->limits[limit] = value;
	return cudaSuccess;
}

static cudaError_t get_limit(size_t *value, enum cudaLimit limit)
{
	struct context *context;

	TRY(context_current(&context));
	return limit < CUDA_LIMIT_COUNT ? STORE(value, context->limits[limit])
					: cudaErrorInvalidValue;
}

API_FUNCTION(cudaGetDeviceCount, (int *count), count ? device_count(count) : cudaErrorInvalidValue)

API_FUNCTION(cudaGetDevice, (int *ordinal),
	     WITH_DEVICE(context_current_ordinal(), STORE(ordinal, device->ordinal)))

API_FUNCTION(cudaSetDevice, (int ordinal), context_make_current(ordinal))

API_FUNCTION(cudaInitDevice, (int ordinal, unsigned int flags, unsigned int flags_are_valid),
	     initialise(ordinal, flags, flags_are_valid))

API_FUNCTION(cudaSetDeviceFlags, (unsigned int flags), set_flags(context_current_ordinal(), flags))

API_FUNCTION(cudaGetDeviceFlags, (int *flags),
	     IN_CONTEXT(STORE(flags, (int)context->flags | cudaDeviceMapHost)))

API_STATELESS(cudaRuntimeGetVersion, (int *version),
	      STORE(version, runtime_version(__builtin_return_address(0))))

API_STATELESS(cudaDriverGetVersion, (int *version),
	      STORE(version, driver_version(__builtin_return_address(0))))

API_FUNCTION(cudaSetValidDevices, (const int *ordinals, int count),
	     set_valid_devices(ordinals, count))

API_FUNCTION(cudaDeviceSetSharedMemConfig, (unsigned int size), set_bank_size(size))

API_FUNCTION(cudaDeviceGetSharedMemConfig, (int *size),
	     context_check() ?: STORE(size, FOUR_BYTE_BANKS))

API_FUNCTION(cudaCtxResetPersistingL2Cache, (void), context_check())

API_FUNCTION(cudaProfilerInitialize, (void), cudaSuccess)

API_FUNCTION(cudaProfilerStart, (void), cudaSuccess)

API_FUNCTION(cudaProfilerStop, (void), cudaSuccess)

/* Before CUDA 4, these had "Thread" in their names, and old programs still call them so. */

API_RENAMED(cudaDeviceSynchronize, cudaThreadSynchronize, (void), synchronize())

API_RENAMED(cudaDeviceReset, cudaThreadExit, (void), reset())

API_RENAMED(cudaDeviceSetCacheConfig, cudaThreadSetCacheConfig, (unsigned int preference),
	    set_cache_preference(preference))

API_RENAMED(cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig, (int *preference),
	    IN_CONTEXT(STORE(preference, context->cache_preference)))

API_RENAMED(cudaDeviceSetLimit, cudaThreadSetLimit, (enum cudaLimit limit, size_t value),
	    set_limit(limit, value))

API_RENAMED(cudaDeviceGetLimit, cudaThreadGetLimit, (size_t * value, enum cudaLimit limit),
	    get_limit(value, limit))
