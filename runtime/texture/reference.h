/*
 * The texture and surface references of CUDA 11 and before. Each is a variable of its module that
 * holds a descriptor, and the program knows it by a struct of its own. Any thread may call.
 */
#ifndef COCL_RUNTIME_TEXTURE_REFERENCE_H
#define COCL_RUNTIME_TEXTURE_REFERENCE_H

#include "runtime/module/module.h"
#include "runtime/texture/describe.h"

enum reference_kind {
	REFERENCE_SURFACE,
	REFERENCE_TEXTURE,
	REFERENCE_NORMALIZING_TEXTURE,
};

/* NAME must outlive the module. */
bool reference_register(struct module *module, const char *name, const void *symbol,
			enum reference_kind kind);
void reference_destroy_all(struct module *module);

/* Whether SYMBOL was registered. */
bool reference_exists(const void *symbol);

/* REQUEST needs no `sampling`, and is NULL to unbind. OFFSET is only kept. */
cudaError_t reference_bind(struct context *context, const void *symbol,
			   const struct texture_request *request, size_t offset);
cudaError_t reference_offset(struct context *context, const void *symbol, size_t *offset);

/* Before a launch: a program may change a reference's modes while it is bound. */
cudaError_t reference_refresh_all(struct module *module, struct context *context);

#endif
