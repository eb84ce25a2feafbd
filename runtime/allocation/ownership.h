/*
 * What goes with a context that cuCtxCreate made, when that is destroyed: the memory, arrays and
 * modules that were made while it was current. Any thread may call.
 */
#ifndef COCL_RUNTIME_ALLOCATION_OWNERSHIP_H
#define COCL_RUNTIME_ALLOCATION_OWNERSHIP_H

#include "runtime/device/context.h"

/* It must outlive every thread that has chosen it. */
struct owner {
	const struct context *context;
	LIST_HEAD(, possession) possessions;
};

/* Who owns what the calling thread makes from now on. NULL is the primary context. */
void ownership_choose(struct owner *owner);

/* Whoever destroys OBJECT, RELEASE included, first calls ownership_remove. */
void ownership_add(void *object, void (*release)(void *object));
void ownership_remove(const void *object);

/* No work may still use them. */
void ownership_release_all(struct owner *owner);

#endif
