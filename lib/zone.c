#include "lib/zone.h"

#include <err.h>
#include <libiberty/hashtab.h>
#include <string.h>
#include <xxhash.h>

enum {
	EXIT_NO_MEMORY = 2,
	FIRST_CAPACITY = 8,
};

struct table_entry {
	const char *name;
	hashval_t hash;
	void *value;
};

static struct arena arena;

struct arena *pool_arena(void)
{
	return &arena;
}

void *pool_check(void *memory)
{
	if (!memory)
		errx(EXIT_NO_MEMORY, "out of memory");
	return memory;
}

void *pool_allocate(size_t count, size_t size)
{
	return pool_check(arena_allocate(&arena, count, size));
}

void *pool_make_room(void *items, size_t count, size_t *capacity, size_t size)
{
	if (count < *capacity)
		return items;

	*capacity = MAX(FIRST_CAPACITY, count * 2);
	void *larger = pool_allocate(*capacity, size);
	return count ? memcpy(larger, items, count * size) : larger;
}

static hashval_t entry_hash(const void *entry)
{
	return ((const struct table_entry *)entry)->hash;
}

static int entries_match(const void *left, const void *right)
{
	const struct table_entry *first = left, *second = right;

	return first->hash == second->hash && strcmp(first->name, second->name) == 0;
}

static struct table_entry entry_for(const char *name)
{
	return (struct table_entry){ .name = name, .hash = XXH3_64bits(name, strlen(name)) };
}

void *table_get(const struct table *table, const char *name)
{
	if (!table->entries)
		return NULL;

	struct table_entry key = entry_for(name);
	const struct table_entry *entry = htab_find(table->entries, &key);
	return entry ? entry->value : NULL;
}

void **table_slot(struct table *table, const char *name)
{
	struct table_entry key = entry_for(name);

	if (!table->entries)
		table->entries = htab_create_alloc(FIRST_CAPACITY, entry_hash, entries_match, NULL,
						   pool_allocate, NULL);
	void **slot = htab_find_slot(table->entries, &key, INSERT);
	if (!*slot)
		*slot = memcpy(POOL_NEW(struct table_entry), &key, sizeof key);
	return &((struct table_entry *)*slot)->value;
}

bool table_mark(struct table *table, const char *name)
{
	void **slot = table_slot(table, name);
	bool is_new = !*slot;

	*slot = table;
	return is_new;
}
