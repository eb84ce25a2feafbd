#include "runtime/texture/reference.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/allocation/allocate.h"
#include "runtime/base/lock.h"

struct binding {
	uint64_t generation; /* the context's, while it is bound */
	uint64_t address;    /* of the descriptor, or 0 if no kernel uses it */
	size_t offset;
	struct texture_request request;
	struct textureReference modes; /* as they were when the descriptor was written */
};

struct reference {
	struct handle handle;
	struct module *module;
	enum reference_kind kind;
	struct binding bindings[DEVICE_LIMIT];
};

/* Guards every binding. */
static struct lock lock = LOCK_INITIALIZER(LOCK_REFERENCES);

bool reference_register(struct module *module, const char *name, const void *symbol,
			enum reference_kind kind)
{
	struct reference *reference = calloc(1, sizeof *reference);

	if (!reference || !LIST_ADD(NULL, &module->references, reference)) {
		free(reference);
		return false;
	}
	reference->module = module;
	reference->kind = kind;
	return handle_add(HANDLE_REFERENCE, &reference->handle, symbol) &&
	       variable_register(module, name, reference, NULL);
}

void reference_destroy_all(struct module *module)
{
	FOR_EACH (reference, &module->references) {
		handle_remove(HANDLE_REFERENCE, &reference->handle);
		free(reference);
	}
	LIST_RELEASE(&module->references);
}

bool reference_exists(const void *symbol)
{
	return handle_find(HANDLE_REFERENCE, symbol);
}

static struct cudaTextureDesc sampling_of(const struct textureReference *modes, bool normalizes)
{
	return (struct cudaTextureDesc){
		.addressMode = { modes->addressMode[0], modes->addressMode[1],
				 modes->addressMode[2] },
		.filterMode = modes->filterMode,
		.readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
		.sRGB = modes->sRGB,
		.normalizedCoords = modes->normalized,
		.maxAnisotropy = modes->maxAnisotropy,
		.mipmapFilterMode = modes->mipmapFilterMode,
		.mipmapLevelBias = modes->mipmapLevelBias,
		.minMipmapLevelClamp = modes->minMipmapLevelClamp,
		.maxMipmapLevelClamp = modes->maxMipmapLevelClamp,
	};
}

/* Kernels that are on their way must still see the old descriptor. */
static cudaError_t write_descriptor(const struct reference *reference, struct binding *binding,
				    struct context *context)
{
	binding->generation = 0;
	if (reference->kind != REFERENCE_SURFACE) {
		memcpy(&binding->modes, reference->handle.key, sizeof binding->modes);
		binding->request.sampling = sampling_of(
			&binding->modes, reference->kind == REFERENCE_NORMALIZING_TEXTURE);
	}
	if (binding->address) {
		TRY(context_synchronize(context));
		TRY(texture_describe(context, &binding->request, binding->address));
	}
	binding->generation = context->generation;
	return cudaSuccess;
}

/* The compiler drops a reference that no kernel uses, and binding it is then no error. */
static cudaError_t locate_descriptor(const struct reference *reference, struct context *context,
				     uint64_t *address)
{
	struct region region = { 0 };
	cudaError_t status = variable_locate(reference, context, &region);

	*address = region.size == sizeof(struct texture_descriptor) ? region.address : 0;
	return status == cudaErrorInvalidSymbol ? cudaSuccess : status;
}

static cudaError_t bind(struct reference *reference, struct context *context,
			const struct texture_request *request, size_t offset)
{
	struct binding *binding = &reference->bindings[context->device->ordinal];

	binding->generation = 0;
	if (!request)
		return cudaSuccess;
	binding->request = *request;
	binding->offset = offset;
	TRY(locate_descriptor(reference, context, &binding->address));
	return write_descriptor(reference, binding, context);
}

cudaError_t reference_bind(struct context *context, const void *symbol,
			   const struct texture_request *request, size_t offset)
{
	struct reference *reference = handle_find(HANDLE_REFERENCE, symbol);

	if (!reference)
		return cudaErrorInvalidTexture;
	HOLD_LOCK(&lock);
	/* A reference in a header or a template is registered once for each module. */
	for (; reference; reference = (struct reference *)reference->handle.shadowed)
		TRY(bind(reference, context, request, offset));
	return cudaSuccess;
}

cudaError_t reference_offset(struct context *context, const void *symbol, size_t *offset)
{
	const struct reference *reference = handle_find(HANDLE_REFERENCE, symbol);
	const struct binding *binding;

	if (!reference)
		return cudaErrorInvalidTexture;
	binding = &reference->bindings[context->device->ordinal];
	HOLD_LOCK(&lock);
	if (binding->generation != context->generation)
		return cudaErrorInvalidTextureBinding;
	*offset = binding->offset;
	return cudaSuccess;
}

static cudaError_t refresh(struct reference *reference, struct context *context)
{
	struct binding *binding = &reference->bindings[context->device->ordinal];
	const unsigned char *before = (const unsigned char *)&binding->modes;
	cudaError_t status;

	if (binding->generation != context->generation || reference->kind == REFERENCE_SURFACE ||
	    memcmp(before, reference->handle.key, sizeof binding->modes) == 0)
		return cudaSuccess;
	status = write_descriptor(reference, binding, context);

	/* What it was bound to may be gone, if the program is about to bind it again. */
	return status == cudaErrorInvalidResourceHandle || status == cudaErrorInvalidValue
		       ? cudaSuccess
		       : status;
}

cudaError_t reference_refresh_all(struct module *module, struct context *context)
{
	if (!module->references.count)
		return cudaSuccess;
	HOLD_LOCK(&lock);
	FOR_EACH (reference, &module->references)
		TRY(refresh(reference, context));
	return cudaSuccess;
}
