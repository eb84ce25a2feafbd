/* Texture and surface objects. Either is the device address of its descriptor. */
#ifndef COCL_RUNTIME_TEXTURE_OBJECT_H
#define COCL_RUNTIME_TEXTURE_OBJECT_H

#include "runtime/texture/describe.h"

cudaError_t texture_create(struct context *context, uint64_t *handle,
			   const struct texture_request *request);

/* These serve both kinds. */
cudaError_t texture_destroy(uint64_t handle);
cudaError_t texture_find_request(uint64_t handle, const struct texture_request **request);

#endif
