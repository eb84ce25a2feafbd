/* From what a program says of a texture to the descriptor that kernels read. */
#ifndef COCL_RUNTIME_TEXTURE_DESCRIBE_H
#define COCL_RUNTIME_TEXTURE_DESCRIBE_H

#include "runtime/device/context.h"
#include "runtime/texture/types.h"
#include "translate/abi/texture.h"

enum {
	LINEAR_WIDTH_LIMIT = 1 << 28, /* in texels */
};

/* Zeroed, all but the resource are CUDA's defaults. */
struct texture_request {
	struct cudaResourceDesc resource;
	struct cudaTextureDesc sampling;
	struct cudaResourceViewDesc view;
	bool has_view;
	struct cudaChannelFormatDesc format; /* to read an array as, unless it is zeros */
};

/* Check REQUEST, and write its descriptor to ADDRESS, where no work may be reading. */
cudaError_t texture_describe(struct context *context, const struct texture_request *request,
			     uint64_t address);

#endif
