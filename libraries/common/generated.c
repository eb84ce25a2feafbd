/* The unsupported functions of the library whose table is API_TABLE. */
#include "api/export.h"

#define DEFINE_SUPPORTED(name)
#define DEFINE_HINT(name)
#define DEFINE_UNSUPPORTED EXPORT_UNSUPPORTED

#define API_EXPORT(symbol, name, last, support) DEFINE_##support(symbol)
#include "api/expand.h"
