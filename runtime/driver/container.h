/* The code that a program gives the driver API, as a container that a module can read. */
#ifndef COCL_RUNTIME_DRIVER_CONTAINER_H
#define COCL_RUNTIME_DRIVER_CONTAINER_H

#include "api/cuda-types.h"
#include "lib/buffer.h"
#include "lib/error.h"

/* Link TEXTS, as libfatbin/carried-ptx.h has them, in a container that the caller frees. */
cudaError_t container_from_texts(const struct buffer *texts, const char *name, void **container,
				 size_t *container_size, struct error *error);

/* The same from PTX, a fatbinary, or a cubin that carries PTX. SIZE may be SIZE_MAX. */
cudaError_t container_from_image(const void *image, size_t size, void **container,
				 size_t *container_size, struct error *error);
cudaError_t container_from_file(const char *path, void **container, size_t *container_size,
				struct error *error);

#endif
