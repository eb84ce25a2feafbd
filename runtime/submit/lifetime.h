/* Starting, finding and ending the objects that reach into many layers. Any thread may call. */
#ifndef COCL_RUNTIME_SUBMIT_LIFETIME_H
#define COCL_RUNTIME_SUBMIT_LIFETIME_H

#include "runtime/module/module.h"
#include "runtime/stream/event.h"

/* The calling thread's device. */
int context_current_ordinal(void);
cudaError_t context_make_current(int ordinal);

/* Start the context if need be. These fail with its sticky error, if it has one. */
cudaError_t context_get(int ordinal, struct context **context);
cudaError_t context_current(struct context **context);

/* As context_current, for a call that needs nothing of the context. */
cudaError_t context_check(void);

/* Wait for every stream, then destroy the program's streams and all memory. */
void context_reset(struct context *context);

cudaError_t stream_create(struct context *context, unsigned int flags, int priority,
			  struct stream **stream);
void stream_destroy(struct stream *stream);

/* The null handle is the legacy stream. Fails with the sticky error of the stream's context. */
cudaError_t stream_find(cudaStream_t handle, struct stream **stream);

void event_destroy(struct event *event);

/* Fails with the sticky error of the event's context. */
cudaError_t event_find(cudaEvent_t handle, struct event **event);

/* Set during a driver call that found no current context: stream_find then refuses the default. */
extern _Thread_local bool stream_lacks_default;

void module_unload(struct module *module);

#endif
