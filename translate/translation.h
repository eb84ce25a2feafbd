/*
 * What one translation shares: an arena, and a way out. Everything lives in the arena, so a
 * failure at any depth jumps straight back to context_run and nothing leaks.
 */
#ifndef COCL_TRANSLATE_CONTEXT_H
#define COCL_TRANSLATE_CONTEXT_H

#include <setjmp.h>

#include "lib/arena.h"
#include "lib/error.h"

struct context {
	struct arena arena;
	const char *path;
	const char *kernel; /* for messages, or NULL */
	struct error *error;
	uint64_t steps;
	jmp_buf escape;
};

/* Call WORK. Returns false, with the context's error set, if it failed. */
bool context_run(struct context *context, void (*work)(void *data), void *data);

/* LINE is 0 where none applies. */
_Noreturn void fail_at(struct context *context, uint32_t line, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Count the steps of any work that may grow faster than the kernel does. Fails past a limit. */
void context_spend(struct context *context, uint64_t steps);

/* These fail rather than return NULL. Memory is zeroed. */
void *context_allocate(struct context *context, size_t count, size_t size);
char *context_copy(struct context *context, const char *text, size_t length);
char *context_printf(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);

#define NEW(context, type) ((type *)context_allocate(context, 1, sizeof(type)))
#define NEW_ARRAY(context, type, count) ((type *)context_allocate(context, count, sizeof(type)))

/* A growing array. A zeroed list is empty. */
#define LIST(type)                 \
	struct {                   \
		type *items;       \
		uint32_t count;    \
		uint32_t capacity; \
	}

#define LIST_ADD(context, list, ...)                                                            \
	do {                                                                                    \
		if ((list)->count == (list)->capacity)                                          \
			(list)->items = context_grow(context, (list)->items, &(list)->capacity, \
						     sizeof *(list)->items);                    \
		(list)->items[(list)->count] = (__VA_ARGS__);                                   \
		(list)->count++;                                                                \
	} while (0)

void *context_grow(struct context *context, const void *items, uint32_t *capacity, size_t size);

#endif
