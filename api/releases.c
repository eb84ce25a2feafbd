#include "api/releases.h"

#include <stdlib.h>
#include <string.h>

#include "api/table.h"
#include "lib/macros.h"

static const struct release {
	uint32_t toolkit;
	uint32_t ptx_version;
	uint8_t parts[API_PART_COUNT][API_PROPERTY_COUNT];
} releases[] = {
#define PART(...)           \
	{                   \
		__VA_ARGS__ \
	}
#define RELEASE(toolkit, ptx, blas, fft, rand, solver, sparse) \
	{ toolkit, ptx, { PART blas, PART fft, PART rand, PART solver, PART sparse } },
#include "api/releases.def"
#undef RELEASE
};

struct api_version api_version_of_part(enum api_part part, uint32_t toolkit)
{
	const uint8_t *found = releases[0].parts[part];
	int major_weight = part == API_PART_BLAS ? 10000 : 1000;

	for (size_t i = 0; i < ARRAY_SIZE(releases) && releases[i].toolkit <= toolkit; i++)
		found = releases[i].parts[part];
	return (struct api_version){
		{ found[API_MAJOR], found[API_MINOR], found[API_PATCH] },
		found[API_MAJOR] * major_weight + found[API_MINOR] * 100 + found[API_PATCH],
	};
}

uint32_t api_toolkit_of_ptx(uint32_t ptx_version)
{
	uint32_t toolkit = 0;

	for (size_t i = 0; i < ARRAY_SIZE(releases); i++)
		if (releases[i].ptx_version == ptx_version)
			toolkit = releases[i].toolkit;
	return toolkit;
}

/* The number in the library's soname; or 0 if two toolkits may have the same. */
static uint32_t telling_major(const struct release *release, const struct api_library *library)
{
	if (library == &api_libraries[API_RUNTIME])
		return release->toolkit / 1000;
	if (library->prefix && strncmp(library->prefix, "cublas", strlen("cublas")) == 0 &&
	    library->treatment != API_KEPT)
		return release->parts[API_PART_BLAS][API_MAJOR];
	if (library == &api_libraries[API_STAND_IN_fft])
		return release->parts[API_PART_FFT][API_MAJOR];
	return 0;
}

uint32_t api_toolkit_of_library(const char *soname)
{
	const struct api_library *library = api_library_of_file(soname);
	const char *suffix = strstr(basename(soname), ".so.");
	unsigned long major = library && suffix ? strtoul(suffix + strlen(".so."), NULL, 10) : 0;
	uint32_t toolkit = 0;

	for (size_t i = 0; major && i < ARRAY_SIZE(releases); i++)
		if (releases[i].toolkit <= API_NEWEST_TOOLKIT &&
		    telling_major(&releases[i], library) == major)
			toolkit = releases[i].toolkit;
	return toolkit;
}
