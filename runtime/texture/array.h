/* A CUDA array is plain device memory, with no gap between its rows or its slices. */
#ifndef COCL_RUNTIME_TEXTURE_ARRAY_H
#define COCL_RUNTIME_TEXTURE_ARRAY_H

#include "runtime/texture/holding.h"
#include "runtime/texture/types.h"

enum {
	CUBE_FACES = 6
};

struct cudaArray {
	struct holding holding;
	struct cudaChannelFormatDesc format;
	struct cudaExtent extent; /* in texels, with 0 for a dimension that it lacks */
	unsigned int flags;
	bool is_level; /* its memory is a mipmapped array's */
};

struct cudaMipmappedArray {
	struct holding holding;
	uint32_t level_count;
	struct cudaArray levels[];
};

cudaError_t channels_check(const struct cudaChannelFormatDesc *format);

/* For a format that has been checked. */
static inline uint32_t channels_count(const struct cudaChannelFormatDesc *format)
{
	return (uint32_t)((format->x + format->y + format->z + format->w) / format->x);
}

static inline uint32_t channels_bytes(const struct cudaChannelFormatDesc *format)
{
	return (uint32_t)(format->x + format->y + format->z + format->w) / 8;
}

cudaError_t array_create(struct context *context, struct cudaArray **result,
			 const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
			 unsigned int flags);
cudaError_t array_destroy(struct cudaArray *array);
cudaError_t mipmap_create(struct context *context, struct cudaMipmappedArray **result,
			  const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
			  unsigned int level_count, unsigned int flags);
cudaError_t mipmap_destroy(struct cudaMipmappedArray *mipmap);

/* A pointer from the program may be followed only after these have passed it. */
cudaError_t array_check(const struct cudaArray *array);
cudaError_t mipmap_check(const struct cudaMipmappedArray *mipmap);

/* Its memory, with `xsize` in bytes. */
struct cudaPitchedPtr array_memory(const struct cudaArray *array);

cudaError_t array_check_direction(bool to_array, bool from_array, enum cudaMemcpyKind kind);

/* Make a copy that names arrays into one between pitched memory, which counts x in bytes. */
cudaError_t array_resolve_box(struct cudaMemcpy3DParms *box);

#endif
