/* Refusing what cocl lacks. Any thread may call. */
#ifndef COCL_RUNTIME_BASE_UNSUPPORTED_H
#define COCL_RUNTIME_BASE_UNSUPPORTED_H

#include "api/cuda-types.h"

/* Say, once for each text, that WHAT is not supported. Returns cudaErrorNotSupported. */
cudaError_t api_unsupported(const char *what);

#endif
