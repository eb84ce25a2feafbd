#include "runtime/driver/call.h"

#include "runtime/base/log.h"
#include "runtime/device/device.h"
#include "runtime/driver/children.h"
#include "runtime/driver/context-stack.h"
#include "runtime/module/version.h"
#include "runtime/submit/lifetime.h"

static atomic_bool is_initialised;

static const char *result_name(int result)
{
	switch (result) {
#define DRIVER_ERROR(name, number) \
	case number:               \
		return "CUDA_" #name;
#include "api/driver-errors.def"
#undef DRIVER_ERROR
	default:
		return NULL;
	}
}

static int result_of(cudaError_t status)
{
	if (result_name(status))
		return status;
	/* The rest are the runtime's finer names for a bad argument. */
	return status == cudaErrorInvalidDeviceFunction ? cudaErrorInvalidResourceHandle
							: cudaErrorInvalidValue;
}

cudaError_t driver_enter(enum driver_need need)
{
	api_thread.driver_calls++;
	if (need != NEEDS_NOTHING && (shutdown_by_fork || (!is_initialised && !api_was_called)))
		return DRIVER_NOT_INITIALIZED;
	if (need == NEEDS_CONTEXT && !driver_context_current())
		return DRIVER_INVALID_CONTEXT;
	stream_lacks_default =
		need == NEEDS_CONTEXT_FOR_DEFAULT_STREAM && !driver_context_current();
	return cudaSuccess;
}

int driver_leave(const char *name, cudaError_t status)
{
	int result = result_of(status);

	api_thread.driver_calls--;
	stream_lacks_default = false;
	if (log_enabled(LOG_API))
		log_trace(LOG_API, "%s = %s", name, result_name(result));
	return result;
}

static cudaError_t initialise(unsigned int flags)
{
	int count;

	children_watch_ptxas();
	if (flags)
		return cudaErrorInvalidValue;
	TRY(device_count(&count));
	is_initialised = true;
	return cudaSuccess;
}

static cudaError_t get_name(int result, const char **name)
{
	TRY(STORE(name, result_name(result)));
	return *name ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t get_text(int result, const char **text)
{
	const char *runtime_text = status_text(result);

	TRY(get_name(result, text));
	/* For a number that it lacks, the runtime gives one phrase as both name and text. */
	if (runtime_text != status_name(result))
		*text = runtime_text;
	return cudaSuccess;
}

DRIVER_FUNCTION(cuInit, NEEDS_NOTHING, (unsigned int flags), initialise(flags))

DRIVER_FUNCTION(cuDriverGetVersion, NEEDS_NOTHING, (int *version),
		STORE(version, driver_version(__builtin_return_address(0))))

DRIVER_FUNCTION(cuGetErrorName, NEEDS_NOTHING, (int result, const char **name),
		get_name(result, name))

DRIVER_FUNCTION(cuGetErrorString, NEEDS_NOTHING, (int result, const char **text),
		get_text(result, text))
