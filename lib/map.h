/*
 * A hash table from keys, which are bytes, to pointers. A zeroed map is empty. Keys are not copied,
 * so each must last as long as its entry. The table lies in the arena that is passed when adding,
 * or on the heap if that is NULL: pass the same each time.
 */
#ifndef COCL_LIB_MAP_H
#define COCL_LIB_MAP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/arena.h"

struct map {
	struct map_entry *entries;
	uint32_t count;
	uint32_t capacity;
};

/* NULL if KEY is absent. */
void *map_get(const struct map *map, const void *key, size_t size);

/*
 * Where the pointer for KEY is kept, until the map next changes. A new one is NULL. Returns NULL
 * if memory ran out.
 */
void **map_slot(struct arena *arena, struct map *map, const void *key, size_t size);

void map_remove(struct map *map, const void *key, size_t size);

/* Only for a map on the heap. It is empty afterwards. */
void map_release(struct map *map);

static inline void *map_get_name(const struct map *map, const char *name)
{
	return map_get(map, name, strlen(name));
}

static inline void **map_name_slot(struct arena *arena, struct map *map, const char *name)
{
	return map_slot(arena, map, name, strlen(name));
}

#endif
