/* The PTX in what a program gives to a linker. */
#ifndef COCL_RUNTIME_DRIVER_LINK_INPUT_H
#define COCL_RUNTIME_DRIVER_LINK_INPUT_H

#include "api/cuda-types.h"
#include "lib/buffer.h"
#include "lib/error.h"
#include "libfatbin/fatbin.h"

struct link_inputs {
	struct buffer texts; /* as libfatbin/carried-ptx.h has them */
	/* If set, this is given each container that has LTO IR, and its PTX is left out. */
	void (*take_lto)(void *context, const struct fatbin_container *container);
	void *context;
};

/*
 * Add PTX, a cubin, a fatbinary, an object or an archive: its bytes say which. SIZE may be
 * SIZE_MAX, except for an archive.
 */
cudaError_t link_inputs_add(struct link_inputs *inputs, const void *image, size_t size,
			    struct error *error);

/* Link them into one text, which the caller frees. NAME is for messages. */
cudaError_t link_inputs_join(const struct link_inputs *inputs, const char *name, char **text,
			     size_t *size, struct error *error);

/* The same for a program to keep: NVIDIA's driver loads it too. OUTPUT must be empty. */
cudaError_t link_inputs_merge(const struct link_inputs *inputs, const char *name,
			      struct buffer *output, struct error *error);

/* Whether IMAGE starts with those four bytes. It may be a shorter string. */
bool image_starts_with(const void *image, size_t size, uint32_t magic);

#endif
