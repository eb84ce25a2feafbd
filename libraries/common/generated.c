/* The unsupported functions of the library whose table is API_TABLE. */
#include "runtime/cudart/export.h"
#include "runtime/interop/interop.h"

#define DEFINE_SUPPORTED(name)
#define DEFINE_HINT(name)
#define DEFINE_UNSUPPORTED(name)                       \
	EXPORT(int, name, (void))                      \
	{                                              \
		return coclUnsupportedFunction(#name); \
	}

#define API_EXPORT(symbol, name, last, support) DEFINE_##support(symbol)
#include "api/expand.h"
