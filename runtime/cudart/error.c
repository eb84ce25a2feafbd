/* The last error, and the functions that we lack. */
#include <fnmatch.h>
#include <string.h>

#include "api/table.h"
#include "runtime/base/log.h"
#include "runtime/base/status.h"
#include "runtime/cudart/export.h"
#include "runtime/device/context.h"
#include "runtime/module/version.h"
#include "runtime/submit/lifetime.h"

enum {
	TOOLKIT_WITH_DRIVER_ERRORS = 13000
};

static _Thread_local cudaError_t last_error;
_Thread_local struct api_thread api_thread;
atomic_bool api_was_called;

cudaError_t api_return(const char *name, cudaError_t status)
{
	if (api_thread.driver_calls)
		return status;
	if (!api_thread.has_called) {
		api_thread.has_called = true;
		api_was_called = true;
	}
	if (log_enabled(LOG_API))
		log_trace(LOG_API, "%s = %s", name, status_name(status));
	if (status != cudaSuccess && status != cudaErrorNotReady)
		last_error = status;
	return status;
}

cudaError_t api_kernel_status(const void *stub, cudaError_t status)
{
	bool has_changed =
		status == cudaErrorInvalidConfiguration || status == cudaErrorInvalidDeviceFunction;

	if (!has_changed || !stub || toolkit_version(stub) < TOOLKIT_WITH_DRIVER_ERRORS)
		return status;
	return status == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue
						       : cudaErrorInvalidResourceHandle;
}

/* A program calls such a function just after a refusal, and prints what it returns. */
static bool describes_errors(const char *name)
{
	return fnmatch("*Get@(ErrorName|ErrorString|LastError|StatusName|StatusString)", name,
		       FNM_EXTMATCH) == 0;
}

/* NVIDIA's own NVML refuses what a GPU cannot measure, so programs ask and go on. */
static bool is_harmless_query(const char *name)
{
	return fnmatch("nvml*@(Get|Is|OnSame|Query)*", name, FNM_EXTMATCH) == 0;
}

EXPORT(intptr_t, coclUnsupportedFunction, (const char *name))
{
	if (!name)
		name = "a function of CUDA";

	const struct api_library *library = api_library_of_function(name);

	if (!library || library->treatment == API_KEPT || library == &api_libraries[API_RUNTIME])
		return api_return(name, api_unsupported(name));
	if (library->treatment == API_DROPPED && describes_errors(name))
		return (intptr_t) "not supported by cocl";
	if (!is_harmless_query(name))
		api_unsupported(name);
	return library->refusal;
}

/* Callers pass arguments and clean them up, so a function that reads none fits them all. */
#define DEFINE_SUPPORTED(symbol, name)
#define DEFINE_HINT(symbol, name)
#define DEFINE_UNSUPPORTED(symbol, name) API_FUNCTION(symbol, (void), api_unsupported(#name))
#define API_EXPORT(symbol, name, last, support) DEFINE_##support(symbol, name)
#include "api/expand.h"

static cudaError_t peek_at_last_error(void)
{
	const struct context *context = context_if_started(context_current_ordinal());

	if (context && context->sticky_error != cudaSuccess)
		return context->sticky_error;
	return last_error;
}

API_FUNCTION(cudaPeekAtLastError, (void), peek_at_last_error())

EXPORT(cudaError_t, cudaGetLastError, (void))
{
	cudaError_t status = api_return(__func__, peek_at_last_error());

	last_error = cudaSuccess;
	return status;
}

void api_forget_last_error(void)
{
	last_error = cudaSuccess;
}

EXPORT(const char *, cudaGetErrorName, (cudaError_t status))
{
	return status_name(status);
}

EXPORT(const char *, cudaGetErrorString, (cudaError_t status))
{
	return status_text(status);
}
