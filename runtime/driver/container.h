/* The code that a program gives the driver API, as a container that a module can read. */
#ifndef COCL_RUNTIME_DRIVER_CONTAINER_H
#define COCL_RUNTIME_DRIVER_CONTAINER_H

#include "api/cuda-types.h"
#include "lib/error.h"

/* Copy PTX, a fatbinary or a cubin's PTX to a container that the caller frees. SIZE may be
 * SIZE_MAX. */
cudaError_t container_from_image(const void *image, size_t size, void **container,
				 size_t *container_size, struct error *error);
cudaError_t container_from_file(const char *path, void **container, size_t *container_size,
				struct error *error);

#endif
