/*
 * What one translation shares: a scope of lib/scope.h, the place that its messages name, and limits
 * on its memory and its steps. All that is here fails by leaving the scope.
 */
#ifndef COCL_TRANSLATE_TRANSLATION_H
#define COCL_TRANSLATE_TRANSLATION_H

#include "lib/list.h"
#include "lib/map.h"
#include "lib/scope.h"

struct translation {
	struct scope scope;
	const char *path;
	const char *kernel;   /* for messages, or NULL */
	uint32_t failed_line; /* or 0 */
	uint64_t steps;
};

/* Call WORK. Returns false, with the scope's error set, if it failed. */
bool translation_run(struct translation *translation, void (*work)(void *data), void *data);

/* LINE is 0 where none applies. */
_Noreturn void fail_at(struct translation *translation, uint32_t line, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Count the steps of any work that may grow faster than the kernel does. Fails past a limit. */
void translation_spend(struct translation *translation, uint64_t steps);

/* The arena, if COUNT more items of SIZE bytes are within the limit. */
struct arena *translation_room(struct translation *translation, size_t count, size_t size);

/* Memory is zeroed. */
void *translation_allocate(struct translation *translation, size_t count, size_t size);
char *translation_copy(struct translation *translation, const char *text, size_t length);
char *translation_printf(struct translation *translation, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Add or replace. NAME must live as long as the map. */
void translation_bind(struct translation *translation, struct map *map, const char *name,
		      void *thing);

#define NEW(translation, type) NEW_ARRAY(translation, type, 1)
#define NEW_ARRAY(translation, type, count) \
	((type *)translation_allocate(translation, count, sizeof(type)))

/* LIST_ADD, within the limit. A list that grows doubles. */
#define APPEND(translation, list, ...)                                                             \
	LIST_ADD(translation_room(translation, (list)->capacity, 2 * sizeof *(list)->items), list, \
		 __VA_ARGS__)

#endif
