/* What NVML's functions share. Any thread may call. */
#ifndef COCL_LIBRARIES_NVML_SESSION_H
#define COCL_LIBRARIES_NVML_SESSION_H

#include "api/export.h"
#include "lib/macros.h"
#include "runtime/interop/census.h"

enum nvml_status {
#define STATUS(name, number, text) NVML_##name = (number),
#include "libraries/nvml/statuses.def"
#undef STATUS
};

/* Leave with any status but success. */
#define NVML_TRY(call)                           \
	do {                                     \
		enum nvml_status tried = (call); \
                                                 \
		if (tried != NVML_SUCCESS)       \
			return tried;            \
	} while (0)

/* Set *RESULT, which the program may have left null. */
#define NVML_STORE(result, value) \
	((result) ? (*(result) = (value), NVML_SUCCESS) : NVML_INVALID_ARGUMENT)

/* The first member of a structure that has versions. */
#define NVML_STRUCT_VERSION(size, version) ((uint32_t)(size) | (version) << 24)

/* Each fails outside nvmlInit and nvmlShutdown. A device's handle is its row of the census. */
enum nvml_status session_census(const struct census **result);
enum nvml_status session_check_device(const struct census_device *device);

enum nvml_status session_copy_text(char *result, unsigned int size, const char *text);

#endif
