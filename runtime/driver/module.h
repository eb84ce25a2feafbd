/* Modules that a program loads itself. A CUfunction or CUkernel is what the runtime calls a stub.
 */
#ifndef COCL_RUNTIME_DRIVER_MODULE_H
#define COCL_RUNTIME_DRIVER_MODULE_H

#include "api/cuda-types.h"
#include "lib/error.h"

/* The CUjit_options of one call. */
struct jit_options {
	unsigned int count;
	const int *names;
	void **values;
};

/* Fill in the logs that OPTIONS ask for. ERROR_TEXT may be empty. */
void jit_options_report(const struct jit_options *options, const char *error_text);

/* Copy PTX text or a fatbinary to a container that the caller frees. SIZE may be SIZE_MAX. */
cudaError_t container_from_image(const void *image, size_t size, void **container,
				 size_t *container_size, struct error *error);
cudaError_t container_from_file(const char *path, void **container, size_t *container_size,
				struct error *error);

/* Drop what cuParamSetv and its like have stored for FUNCTION. */
void launch_forget_settings(const void *function);

/* False if they have a count but lack an array. */
bool jit_options_are_whole(const struct jit_options *options);

#endif
