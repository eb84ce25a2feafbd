/*
 * From the pointers that a program passes to our objects. A pointer that we never gave out, or
 * that was destroyed, is simply not found. Any thread may call.
 */
#ifndef COCL_RUNTIME_BASE_HANDLE_H
#define COCL_RUNTIME_BASE_HANDLE_H

#include <stdbool.h>

enum handle_kind {
	HANDLE_ARRAY,
	HANDLE_CONDITION,
	HANDLE_CONTEXT,
	HANDLE_EVENT,
	HANDLE_EXECUTABLE,
	HANDLE_GRAPH,
	HANDLE_GRAPH_MEMORY,
	HANDLE_GRAPH_NODE,
	HANDLE_JIT_LINK,
	HANDLE_KERNEL,
	HANDLE_LAUNCH_SETTINGS,
	HANDLE_LINK,
	HANDLE_MIPMAP,
	HANDLE_MODULE,
	HANDLE_POOL,
	HANDLE_POSSESSION,
	HANDLE_REFERENCE,
	HANDLE_STREAM,
	HANDLE_TEXTURE,
	HANDLE_VARIABLE,
	HANDLE_KIND_COUNT
};

/* The first member of each object that can be looked up. */
struct handle {
	const void *key;
	struct handle *shadowed; /* added later under the same key */
};

/*
 * Several modules may register one key, such as a template's stub: the first is found until it is
 * removed. Returns false when memory runs out.
 */
bool handle_add(enum handle_kind kind, struct handle *handle, const void *key);

/* Does nothing if the handle is not there. */
void handle_remove(enum handle_kind kind, struct handle *handle);

/* The object, or NULL. */
void *handle_find(enum handle_kind kind, const void *key);

#endif
