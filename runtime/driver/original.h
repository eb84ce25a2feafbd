/* The copy of one of NVIDIA's compilers that a wrapper must call. A process may hold several. */
#ifndef COCL_RUNTIME_DRIVER_ORIGINAL_H
#define COCL_RUNTIME_DRIVER_ORIGINAL_H

#include "api/compilers.h"

/* Of the loaded library at PATH, which may be NULL. NULL, once reported, if there is none. */
void *original_function(const char *path, const char *name);

/* The path of the copy to which the code at CALLER would have bound the function NAME, or NULL. */
const char *original_for_caller(const char *name, const void *caller);

/* The path of NVIDIA's own file, from a handle of it or of a file that needs it; or NULL. */
const char *original_behind(void *handle, const struct api_library *library);

/* Open PATH as dlopen would for the code at CALLER. */
void *original_open(const char *path, const void *caller);

#define WRAPPER_LIST(...) __VA_ARGS__
#define WRAPPER_SPARE_1 , long spare2 UNUSED WRAPPER_SPARE_2
#define WRAPPER_SPARE_2 , long spare3 UNUSED WRAPPER_SPARE_3
#define WRAPPER_SPARE_3 , long spare4 UNUSED, long spare5 UNUSED
#define WRAPPER_SPARE_5

#define WRAPPER_ENTRY(symbol, ...)                                      \
	__attribute__((visibility("default"))) int symbol(__VA_ARGS__); \
	int symbol(__VA_ARGS__)

/* Both entries for a row of api/compilers.def, with COUNT parameters. RESULT may use `library`. */
#define WRAPPER(name, count, parameters, result)                                               \
	WRAPPER_ENTRY(coclFacade_##name, WRAPPER_LIST parameters WRAPPER_SPARE_##count,        \
		      const char *library)                                                     \
	{                                                                                      \
		return result;                                                                 \
	}                                                                                      \
	WRAPPER_ENTRY(coclImport_##name, WRAPPER_LIST parameters)                              \
	{                                                                                      \
		const char *library = original_for_caller(#name, __builtin_return_address(0)); \
		return result;                                                                 \
	}

#endif
