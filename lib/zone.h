/*
 * Memory, lists and tables for a diagnosis. Its parts point to each other freely and all live until
 * the command ends, so they share one arena. When memory runs out, the command exits with status 2:
 * this folder is for commands only, and for one thread.
 */
#ifndef COCL_LIB_ZONE_H
#define COCL_LIB_ZONE_H

#include <stdbool.h>

#include "lib/arena.h"
#include "lib/macros.h"

struct arena *pool_arena(void);

/* Return MEMORY, unless it is NULL. */
void *pool_check(void *memory);

void *pool_allocate(size_t count, size_t size);
#define POOL_NEW(type) ((type *)pool_allocate(1, sizeof(type)))

/* The members of a growing array. A zeroed list is empty. */
#define LIST_OF(type) \
	type *items;  \
	size_t count; \
	size_t capacity

/* ITEMS, or a larger copy if they are full. */
void *pool_make_room(void *items, size_t count, size_t *capacity, size_t size);

#define LIST_ADD(list, value)                                                                   \
	do {                                                                                    \
		typeof(*(list)->items) added_item = (value);                                    \
		(list)->items = pool_make_room((list)->items, (list)->count, &(list)->capacity, \
					       sizeof added_item);                              \
		(list)->items[(list)->count++] = added_item;                                    \
	} while (0)

/* Declare ITEM and give it each value in turn. LIST may be NULL, and must not grow meanwhile. */
#define FOR_EACH(item, list)                                                                 \
	for (typeof(&*(list)) item##_list = (list); item##_list; item##_list = NULL)         \
		for (typeof(*item##_list->items) item, *item##_next = item##_list->items;    \
		     item##_next && item##_next < item##_list->items + item##_list->count && \
		     ((item) = *item##_next++, true);)

/* Pointers by name. A zeroed table is empty. Names are not copied. */
struct table {
	struct htab *entries;
};

void *table_get(const struct table *table, const char *name);

/* Where the pointer for NAME is kept. It starts as NULL. */
void **table_slot(struct table *table, const char *name);

/* Add NAME. Returns false if it was there. */
bool table_mark(struct table *table, const char *name);

#endif
