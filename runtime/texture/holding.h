/* What arrays and texture objects have in common: device memory that a program knows by a handle.
 */
#ifndef COCL_RUNTIME_TEXTURE_HOLDING_H
#define COCL_RUNTIME_TEXTURE_HOLDING_H

#include "runtime/base/handle.h"
#include "runtime/device/context.h"

/* The first member of an object from malloc. */
struct holding {
	struct handle handle;
	struct context *context;
	uint64_t generation; /* the context's: a reset takes the memory */
	uint64_t address;
};

cudaError_t holding_allocate(struct context *context, struct holding *holding, uint64_t size);

/* The object, unless it is unknown or a reset has taken its memory. */
void *holding_find(enum handle_kind kind, const void *key);

/* Wait for the work that may use the memory, and free it. */
cudaError_t holding_release(const struct holding *holding);

/* Free it once that work is done, without waiting: a kernel may be waiting for the caller. */
cudaError_t holding_retire(const struct holding *holding);

#endif
