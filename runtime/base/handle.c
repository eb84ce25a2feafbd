#include "runtime/base/handle.h"

#include <pthread.h>

#include "lib/map.h"

#include "runtime/base/lock.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
/* Each entry is the first handle of a key, and lends the map its own copy of that. */
static struct map maps[HANDLE_KIND_COUNT];

static bool insert(struct map *map, struct handle *handle)
{
	void **slot = map_slot(NULL, map, &handle->key, sizeof handle->key);
	struct handle *last = slot ? *slot : NULL;

	while (last && last->shadowed)
		last = last->shadowed;
	if (last)
		last->shadowed = handle;
	else if (slot)
		*slot = handle;
	return slot != NULL;
}

bool handle_add(enum handle_kind kind, struct handle *handle, const void *key)
{
	bool is_added;

	LOCK_CHECKED(coclCheckLock(LOCK_HANDLES));
	pthread_rwlock_wrlock(&lock);
	*handle = (struct handle){ .key = key };
	is_added = insert(&maps[kind], handle);
	pthread_rwlock_unlock(&lock);
	return is_added;
}

void handle_remove(enum handle_kind kind, struct handle *handle)
{
	struct handle *earlier;

	LOCK_CHECKED(coclCheckLock(LOCK_HANDLES));
	pthread_rwlock_wrlock(&lock);
	earlier = map_get(&maps[kind], &handle->key, sizeof handle->key);
	if (earlier == handle) {
		map_remove(&maps[kind], &handle->key, sizeof handle->key);
		/* It takes the room that was just made, so this cannot fail. */
		if (handle->shadowed)
			insert(&maps[kind], handle->shadowed);
	} else {
		while (earlier && earlier->shadowed != handle)
			earlier = earlier->shadowed;
		if (earlier)
			earlier->shadowed = handle->shadowed;
	}
	pthread_rwlock_unlock(&lock);
}

void *handle_find(enum handle_kind kind, const void *key)
{
	void *found;

	LOCK_CHECKED(coclCheckLock(LOCK_HANDLES));
	pthread_rwlock_rdlock(&lock);
	found = map_get(&maps[kind], &key, sizeof key);
	pthread_rwlock_unlock(&lock);
	return found;
}
