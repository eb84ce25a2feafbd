#include "lib/list.h"

#include <string.h>

#include "lib/macros.h"

bool list_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_size)
{
	size_t wanted = MAX(2, 2 * (size_t)*capacity);
	void *old;

	if (wanted > UINT32_MAX)
		return false;
	memcpy(&old, items, sizeof old);

	void *larger = arena ? arena_allocate(arena, wanted, item_size)
			     : reallocarray(old, wanted, item_size);
	if (!larger)
		return false;
	if (arena && old)
		memcpy(larger, old, *capacity * item_size);
	memcpy(items, &larger, sizeof larger);
	*capacity = (uint32_t)wanted;
	return true;
}
