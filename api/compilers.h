/* NVIDIA's compilers need no GPU, so programs keep them. libcocl wraps a few of their functions. */
#ifndef COCL_API_COMPILERS_H
#define COCL_API_COMPILERS_H

#include "api/table.h"

/* Modules for LD_AUDIT: cocl-run's, and the part of it that wraps ptxas. */
#define API_AUDIT_MODULE "cocl-audit.so"
#define API_PTXAS_MODULE "cocl-ptxas.so"

struct api_wrapper {
	const char *link_name;
	const char *facade_symbol;  /* its sixth argument is the path of the library to call */
	struct api_function import; /* what a patched file calls */
};

/* Returns NULL past the end. */
const struct api_wrapper *api_wrapper_at(size_t index);

/* NAME may be a release's own, such as __nvJitLinkCreate_12_4. NULL if it is not wrapped. */
const struct api_wrapper *api_find_wrapper(const char *name);

bool api_wrapper_is_for(const struct api_wrapper *wrapper, const struct api_library *library);
bool api_library_is_wrapped(const struct api_library *library);

#endif
