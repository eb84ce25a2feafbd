/*
 * A libcuda.so.1 to link against, for programs that build a helper as they run. What they build
 * runs on NVIDIA's driver too. Under cocl-run, a facade is loaded in this file's place.
 */
enum {
	ERROR_STUB_LIBRARY = 34
};

#define API_TABLE "api/driver.def"
#define API_EXPORT(symbol, name, last, support)                  \
	__attribute__((visibility("default"))) int symbol(void); \
	int symbol(void)                                         \
	{                                                        \
		return ERROR_STUB_LIBRARY;                       \
	}
#include "api/expand.h"
