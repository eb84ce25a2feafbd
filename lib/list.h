/*
 * A growing array of one type. A zeroed list is empty. Its items lie in the arena that is passed to
 * LIST_ADD, or on the heap if that is NULL: pass the same each time.
 */
#ifndef COCL_LIB_LIST_H
#define COCL_LIB_LIST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/arena.h"

/* The members of a list, for a struct with a name. FAILED stays set once an item was lost. */
#define LIST_OF(type)      \
	type *items;       \
	uint32_t count;    \
	uint32_t capacity; \
	bool failed

#define LIST(type)             \
	struct {               \
		LIST_OF(type); \
	}

/* Append a value, which may be one of the list's own items. False if memory ran out. */
#define LIST_ADD(arena, list, ...)                                                  \
	({                                                                          \
		typeof(*(list)->items) added_item = (__VA_ARGS__);                  \
		bool has_room = (list)->count < (list)->capacity ||                 \
				list_grow(arena, &(list)->items, &(list)->capacity, \
					  sizeof(typeof(added_item)));              \
		if (has_room)                                                       \
			(list)->items[(list)->count++] = added_item;                \
		else                                                                \
			(list)->failed = true;                                      \
		has_room;                                                           \
	})

/* Only for a list on the heap. It is empty afterwards. */
#define LIST_RELEASE(list) (free((void *)(list)->items), *(list) = (typeof(*(list))){ 0 })

/* Declare ITEM and give it each value in turn. LIST may be NULL, and must not grow meanwhile. */
#define FOR_EACH(item, list)                                                                 \
	for (typeof(&*(list)) item##_each = (list); item##_each; item##_each = NULL)         \
		for (typeof(*item##_each->items) item, *item##_next = item##_each->items;    \
		     item##_next && item##_next < item##_each->items + item##_each->count && \
		     ((item) = *item##_next++, true);)

/* For LIST_ADD. ITEMS points to the list's pointer. */
bool list_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_size);

#endif
