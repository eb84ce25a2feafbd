/*
 * The versions of CUDA that we claim to the code at CALLER. Programs compare them with the version
 * that they were built with.
 */
#ifndef COCL_RUNTIME_MODULE_VERSION_H
#define COCL_RUNTIME_MODULE_VERSION_H

#include <stdint.h>

/* The toolkit that built it, or 0 if that is not known. */
uint32_t toolkit_version(const void *caller);

/* That whose cuBLAS, cuFFT and others it would have. It need not use cudart. Never 0. */
uint32_t library_toolkit_version(const void *caller);
void coclSuggestToolkit(uint32_t version);

int runtime_version(const void *caller);
int driver_version(const void *caller);

#endif
