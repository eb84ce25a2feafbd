/* Starting and ending NVML, and what it says of the whole system. */
#include "libraries/nvml/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Programs compare it with what their toolkit needs. This is the one that came with CUDA 13.0. */
#define DRIVER_RELEASE "580.65.06"

enum {
	FLAG_NO_DEVICE_NEEDED = 1
};

static struct census census;
static atomic_uint users;
static char own_path[PATH_MAX];

/* The name may be relative, so it is read before the program can change its folder. */
__attribute__((constructor)) static void find_own_path(void)
{
	int saved_errno = errno;
	Dl_info library;

	if (dladdr(own_path, &library) && !realpath(library.dli_fname, own_path))
		*own_path = '\0';
	errno = saved_errno;
}

/* This library's entry point. The loader jumps here, with the stack aligned as for no function. */
_Noreturn void census_process_main(void);

__attribute__((force_align_arg_pointer, no_sanitize("thread"))) void census_process_main(void)
{
	coclGiveCensus();
}

static void take_census(void)
{
	coclTakeCensus(own_path, &census);
}

enum nvml_status session_census(const struct census **result)
{
	*result = &census;
	return users ? NVML_SUCCESS : NVML_UNINITIALIZED;
}

enum nvml_status session_check_device(const struct census_device *device)
{
	if (!users)
		return NVML_UNINITIALIZED;
	for (uint32_t i = 0; i < census.count; i++)
		if (device == &census.devices[i])
			return NVML_SUCCESS;
	return NVML_INVALID_ARGUMENT;
}

enum nvml_status session_copy_text(char *result, unsigned int size, const char *text)
{
	if (!result)
		return NVML_INVALID_ARGUMENT;
	if (strlen(text) >= size)
		return NVML_INSUFFICIENT_SIZE;
	memcpy(result, text, strlen(text) + 1);
	return NVML_SUCCESS;
}

EXPORT(int, nvmlInitWithFlags, (unsigned int flags))
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, take_census);
	if (!census.count && !(flags & FLAG_NO_DEVICE_NEEDED))
		return NVML_DRIVER_NOT_LOADED;
	users++;
	return NVML_SUCCESS;
}

EXPORT(int, nvmlInit, (void))
{
	return nvmlInitWithFlags(0);
}

EXPORT(int, nvmlInit_v2, (void))
{
	return nvmlInitWithFlags(0);
}

EXPORT(int, nvmlShutdown, (void))
{
	for (unsigned int count = users; count;)
		if (atomic_compare_exchange_weak(&users, &count, count - 1))
			return NVML_SUCCESS;
	return NVML_UNINITIALIZED;
}

EXPORT(const char *, nvmlErrorString, (enum nvml_status status))
{
	switch (status) {
#define STATUS(name, number, text) \
	case number:               \
		return text;
#include "libraries/nvml/statuses.def"
#undef STATUS
	}
	return "Unknown Error";
}

EXPORT(int, nvmlSystemGetDriverVersion, (char *version, unsigned int size))
{
	return users ? session_copy_text(version, size, DRIVER_RELEASE) : NVML_UNINITIALIZED;
}

EXPORT(int, nvmlSystemGetNVMLVersion, (char *version, unsigned int size))
{
	return session_copy_text(version, size, "13." DRIVER_RELEASE);
}

EXPORT(int, nvmlSystemGetCudaDriverVersion, (int *version))
{
	return NVML_STORE(version, coclDriverVersion(__builtin_return_address(0)));
}

EXPORT(int, nvmlSystemGetCudaDriverVersion_v2, (int *version))
{
	return NVML_STORE(version, coclDriverVersion(__builtin_return_address(0)));
}
