/* The releases of the toolkit, each named by a number such as 12090. Any thread may call. */
#ifndef COCL_API_RELEASES_H
#define COCL_API_RELEASES_H

#include <stdint.h>

/* The libraries that have versions of their own. cuBLASLt has cuBLAS's. */
enum api_part {
	API_PART_BLAS,
	API_PART_FFT,
	API_PART_RAND,
	API_PART_SOLVER,
	API_PART_SPARSE,
	API_PART_COUNT
};

/* As libraryPropertyType numbers them. */
enum api_property {
	API_MAJOR,
	API_MINOR,
	API_PATCH,
	API_PROPERTY_COUNT
};

struct api_version {
	int properties[API_PROPERTY_COUNT];
	int number; /* as the library's header makes one of the three */
};

/* For a release that the table lacks, the nearest before it serves, or else the first. */
struct api_version api_version_of_part(enum api_part part, uint32_t toolkit);

/* The last release with that version of PTX, such as 88; or 0. */
uint32_t api_toolkit_of_ptx(uint32_t ptx_version);

/* The last release, up to API_NEWEST_TOOLKIT, of the toolkit that has this soname; or 0. */
uint32_t api_toolkit_of_library(const char *soname);

#endif
