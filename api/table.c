#include "api/table.h"

#include <ctype.h>
#include <string.h>

#include "lib/macros.h"

const struct api_library api_libraries[API_FAMILY_COUNT] = {
	{ API_RUNTIME, "runtime", "libcudart", "cuda", API_SONAME, 801 },
	{ API_DRIVER, "driver", "libcuda", "cu", API_SONAME, 801 },
	{ API_BLAS, "cuBLAS", "libcublas", "cublas", "libcocl-blas.so.0", 15 },
	{ API_FFT, "cuFFT", "libcufft", "cufft", "libcocl-fft.so.0", 16 },
	/* cuRAND's nearest error is CURAND_STATUS_ARCH_MISMATCH: the GPU lacks the feature. */
	{ API_RAND, "cuRAND", "libcurand", "curand", "libcocl-rand.so.0", 204 },
	{ API_NVTX, "NVTX", "libnvToolsExt", "nvtx", API_SONAME, 0 },
};

static const struct api_dropped_library dropped_libraries[] = {
	{ "libcublasLt", "cublasLt", 15 },
	{ "libcusolver", "cusolver", 9 },
	{ "libcusparse", "cusparse", 10 },
	{ "libnccl", "nccl", 5 }, /* ncclInvalidUsage is the nearest that it has. */
};

enum {
#define API_EXPORT(symbol, name, last, support) API_SAME_AS_##symbol = API_##support,
#include "api/expand.h"
};

#define ROW(family, symbol, name, last, support) \
	{ #name, #symbol, last, (enum api_support)API_##support, family },

static const struct api_function functions[] = {
#define API_EXPORT(...) ROW(API_RUNTIME, __VA_ARGS__)
#include "api/expand.h"

#define API_TABLE "api/driver.def"
#define API_EXPORT(...) ROW(API_DRIVER, __VA_ARGS__)
#include "api/expand.h" // NOLINT(readability-duplicate-include)

#define API_TABLE "api/cublas.def"
#define API_EXPORT(...) ROW(API_BLAS, __VA_ARGS__)
#include "api/expand.h" // NOLINT(readability-duplicate-include)

#define API_TABLE "api/cufft.def"
#define API_EXPORT(...) ROW(API_FFT, __VA_ARGS__)
#include "api/expand.h" // NOLINT(readability-duplicate-include)

#define API_TABLE "api/curand.def"
#define API_EXPORT(...) ROW(API_RAND, __VA_ARGS__)
#include "api/expand.h" // NOLINT(readability-duplicate-include)

#define API_TABLE "api/nvtx.def"
#define API_EXPORT(...) ROW(API_NVTX, __VA_ARGS__)
#include "api/expand.h" // NOLINT(readability-duplicate-include)
};

static bool has_prefix(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);

	name += strspn(name, "_");
	return strncmp(name, prefix, length) == 0 && isupper((unsigned char)name[length]);
}

const struct api_library *api_library_of_function(const char *name)
{
	for (size_t i = 0; i < API_FAMILY_COUNT; i++)
		if (has_prefix(name, api_libraries[i].prefix))
			return &api_libraries[i];
	return NULL;
}

const struct api_dropped_library *api_dropped_library_of_function(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(dropped_libraries); i++)
		if (has_prefix(name, dropped_libraries[i].prefix))
			return &dropped_libraries[i];
	return NULL;
}

/* Python wheels rename the libraries that they carry: libcudart-9335f6a2.so.12. */
bool api_soname_has_stem(const char *soname, const char *stem)
{
	const char *rest = basename(soname);

	if (strncmp(rest, stem, strlen(stem)) != 0)
		return false;
	rest += strlen(stem);
	if (rest[0] == '-')
		rest += 1 + strspn(rest + 1, "0123456789abcdef");
	return strncmp(rest, ".so", strlen(".so")) == 0;
}

const struct api_library *api_library_of_file(const char *soname)
{
	for (size_t i = 0; i < API_FAMILY_COUNT; i++)
		if (api_soname_has_stem(soname, api_libraries[i].stem))
			return &api_libraries[i];
	return NULL;
}

const struct api_dropped_library *api_dropped_library_of_file(const char *soname)
{
	for (size_t i = 0; i < ARRAY_SIZE(dropped_libraries); i++)
		if (api_soname_has_stem(soname, dropped_libraries[i].stem))
			return &dropped_libraries[i];
	return NULL;
}

const struct api_function *api_find_for_toolkit(const char *name, unsigned int toolkit_major)
{
	const struct api_function *present = NULL;

	/* Callers ask about every symbol of a file, and few of those are CUDA's. */
	if (!api_library_of_function(name))
		return NULL;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		const struct api_function *function = &functions[i];

		if (strcmp(function->name, name) != 0)
			continue;
		if (!function->last_toolkit)
			present = function;
		else if (toolkit_major && toolkit_major <= function->last_toolkit)
			return function;
	}
	return present;
}

const struct api_function *api_find(const char *name)
{
	const struct api_function *function = api_find_for_toolkit(name, 0);

	return function && function->family == API_RUNTIME ? function : NULL;
}

const char *api_export_name(const char *name, unsigned int toolkit_major)
{
	const struct api_function *function = api_find_for_toolkit(name, toolkit_major);

	return function ? function->symbol : NULL;
}

const struct api_function *api_function_at(size_t index)
{
	return index < ARRAY_SIZE(functions) ? &functions[index] : NULL;
}

const char *api_support_name(enum api_support support)
{
	static const char *const names[] = {
		[API_SUPPORTED] = "supported",
		[API_HINT] = "hint",
		[API_UNSUPPORTED] = "unsupported",
	};

	return names[support];
}
