#include "lib/map.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/macros.h"

/* Linear probing, in a table whose size is a power of two and which is at most half full. */
struct map_entry {
	const void *key; /* NULL where the entry is free */
	void *value;
	size_t size;
	uint64_t hash;
};

/* Each step can be undone, so no two words have the same hash. */
static uint64_t hash_word(const void *key)
{
	uint64_t word;

	memcpy(&word, key, sizeof word);
	word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return word ^ word >> 32;
}

/* Keys of one word go a quicker way, since every launch of a kernel looks pointers up. */
static inline struct map_entry entry_for(const void *key, size_t size)
{
	uint64_t hash = size == sizeof(uint64_t) ? hash_word(key) : XXH3_64bits(key, size);

	return (struct map_entry){ .key = key, .size = size, .hash = hash };
}

static bool has_same_key(const struct map_entry *left, const struct map_entry *right)
{
	return left->hash == right->hash && left->size == right->size &&
	       (left->size == sizeof(uint64_t) || memcmp(left->key, right->key, left->size) == 0);
}

/* The entry with WANTED's key, or the free one where it belongs. */
static inline struct map_entry *find(const struct map *map, const struct map_entry *wanted)
{
	for (uint64_t probe = wanted->hash;; probe++) {
		struct map_entry *entry = &map->entries[probe & (map->capacity - 1)];

		if (!entry->key || has_same_key(entry, wanted))
			return entry;
	}
}

static bool grow(struct arena *arena, struct map *map)
{
	struct map larger = { .count = map->count, .capacity = MAX(4, 2 * map->capacity) };

	if (larger.capacity < map->capacity)
		return false;
	larger.entries = arena ? arena_allocate(arena, larger.capacity, sizeof *larger.entries)
			       : calloc(larger.capacity, sizeof *larger.entries);
	if (!larger.entries)
		return false;
	for (uint32_t i = 0; i < map->capacity; i++)
		if (map->entries[i].key)
			*find(&larger, &map->entries[i]) = map->entries[i];
	if (!arena)
		free(map->entries);
	*map = larger;
	return true;
}

void *map_get(const struct map *map, const void *key, size_t size)
{
	if (!map->count)
		return NULL;

	struct map_entry wanted = entry_for(key, size);

	return find(map, &wanted)->value;
}

void **map_slot(struct arena *arena, struct map *map, const void *key, size_t size)
{
	struct map_entry wanted = entry_for(key, size);

	if (map->count >= map->capacity / 2 && !grow(arena, map))
		return NULL;

	struct map_entry *entry = find(map, &wanted);
	if (!entry->key) {
		*entry = wanted;
		map->count++;
	}
	return &entry->value;
}

void map_remove(struct map *map, const void *key, size_t size)
{
	struct map_entry wanted = entry_for(key, size);
	struct map_entry *entry = map->count ? find(map, &wanted) : NULL;

	if (!entry || !entry->key)
		return;
	*entry = (struct map_entry){ 0 };
	map->count--;

	/* The gap would hide the entries that probed past it, so they are placed again. */
	for (size_t next = (size_t)(entry - map->entries) + 1;; next++) {
		entry = &map->entries[next & (map->capacity - 1)];
		struct map_entry displaced = *entry;

		if (!displaced.key)
			return;
		*entry = (struct map_entry){ 0 };
		*find(map, &displaced) = displaced;
	}
}

void map_release(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}
