/* The driver API's description of a copy between boxes of bytes. */
#ifndef COCL_RUNTIME_DRIVER_COPY_H
#define COCL_RUNTIME_DRIVER_COPY_H

#include "api/cuda-types.h"

enum box_memory {
	BOX_ON_HOST = 1,
	BOX_ON_DEVICE,
	BOX_IN_ARRAY,
	BOX_ANYWHERE,
};

struct box_side {
	size_t x; /* in bytes */
	size_t y;
	size_t z;
	size_t level;
	enum box_memory memory;
	char *host;
	char *device;
	void *array;
	const void *context; /* only for peers */
	size_t pitch;
	size_t height;
};

/* CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER. */
struct box_copy {
	struct box_side from;
	struct box_side to;
	size_t width; /* in bytes */
	size_t height;
	size_t depth;
};

/* Where the side's memory starts, or NULL if it is an array. */
static inline char *box_side_start(const struct box_side *side)
{
	if (side->memory == BOX_IN_ARRAY)
		return NULL;
	return side->memory == BOX_ON_HOST ? side->host : side->device;
}

#endif
