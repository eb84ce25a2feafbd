/*
 * cuGetExportTable gives NVIDIA's own code the driver's private functions, which we lack. Its
 * compilers and its profiler ask as they load, and go on without. Any other caller cannot.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "api/table.h"
#include "lib/macros.h"
#include "runtime/base/status.h"
#include "runtime/driver/call.h"

/* What the compilers ask for. They may be linked statically, into a file of any name. */
static const uint8_t compilers_table[] = { 0xda, 0x91, 0x51, 0xd3, 0x3a, 0xe6, 0xcc, 0x41,
					   0xa5, 0xc0, 0x4f, 0x26, 0xd5, 0x33, 0xe3, 0x28 };

static bool does_without(const struct api_library *library)
{
	static const char *const prefixes[] = { "cupti", "nvJitLink", "nvrtc", "nvvm" };

	for (size_t i = 0; library && library->prefix && i < ARRAY_SIZE(prefixes); i++)
		if (strcmp(library->prefix, prefixes[i]) == 0)
			return true;
	return false;
}

static cudaError_t refuse(const void **table, const uint8_t *id, const void *caller)
{
	char text[PATH_MAX + 128];
	Dl_info place;

	if (!table || !id)
		return cudaErrorInvalidValue;
	*table = NULL;

	const char *file = dladdr(caller, &place) && *place.dli_fname ? place.dli_fname
								      : program_invocation_name;
	const struct api_library *library = api_library_of_file(file);

	if (does_without(library) || !memcmp(id, compilers_table, sizeof compilers_table))
		return cudaErrorNotSupported;
	snprintf(text, sizeof text, "%s: %s needs NVIDIA's own driver: cuGetExportTable", file,
		 library ? library->title : "code of NVIDIA's in it, such as a static cudart,");
	return api_unsupported(text);
}

DRIVER_FUNCTION(cuGetExportTable, NEEDS_NOTHING, (const void **table, const uint8_t *id),
		refuse(table, id, __builtin_return_address(0)))
