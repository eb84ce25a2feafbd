/*
 * The driver API's contexts. All those of one device are names for its one struct context, so they
 * share memory, streams and modules with each other and with the runtime API.
 */
#ifndef COCL_RUNTIME_DRIVER_CONTEXT_STACK_H
#define COCL_RUNTIME_DRIVER_CONTEXT_STACK_H

#include "runtime/allocation/ownership.h"
#include "runtime/base/handle.h"

/* It is never freed, since any thread's stack may hold it. */
struct driver_context {
	struct handle handle;
	int ordinal;
	atomic_uint flags;
	atomic_bool is_destroyed;
	struct owner owner; /* with no context in a primary one */
};

struct driver_context *driver_context_primary(int ordinal);

/* The calling thread's, or NULL. */
struct driver_context *driver_context_current(void);

/* The one by which the calling thread knows that device. */
struct driver_context *driver_context_of_device(int ordinal);

/* The null handle is the current context. */
cudaError_t driver_context_find(const void *handle, struct driver_context **context);

/* Change the calling thread's stack, whose top is its current context. POPPED may be NULL. */
cudaError_t driver_context_push(const void *handle);
cudaError_t driver_context_pop(struct driver_context **popped);

#endif
