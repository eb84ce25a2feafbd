#include "runtime/allocation/ownership.h"

#include <stdlib.h>

#include "runtime/base/handle.h"

struct possession {
	struct handle handle;
	void *object;
	void (*release)(void *object);
	uint64_t generation; /* the context's: after a reset, the address may be another's */
	LIST_ENTRY(possession) in_owner;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_size_t possession_count;
static _Thread_local struct owner *current_owner;

void ownership_choose(struct owner *owner)
{
	current_owner = owner;
}

static void forget(struct possession *possession)
{
	handle_remove(HANDLE_POSSESSION, &possession->handle);
	LIST_REMOVE(possession, in_owner);
	possession_count--;
	free(possession);
}

void ownership_remove(const void *object)
{
	if (!possession_count)
		return;
	pthread_mutex_lock(&lock);

	struct possession *possession = handle_find(HANDLE_POSSESSION, object);

	if (possession)
		forget(possession);
	pthread_mutex_unlock(&lock);
}

/* If memory runs out, the object only lasts longer. */
void ownership_add(void *object, void (*release)(void *object))
{
	struct possession *possession = current_owner ? malloc(sizeof *possession) : NULL;

	ownership_remove(object);
	if (!possession)
		return;
	*possession = (struct possession){ .object = object,
					   .release = release,
					   .generation = current_owner->context->generation };
	pthread_mutex_lock(&lock);
	if (handle_add(HANDLE_POSSESSION, &possession->handle, object)) {
		LIST_INSERT_HEAD(&current_owner->possessions, possession, in_owner);
		possession_count++;
	} else {
		free(possession);
	}
	pthread_mutex_unlock(&lock);
}

static bool take_first(struct owner *owner, struct possession *taken)
{
	pthread_mutex_lock(&lock);

	struct possession *first = LIST_FIRST(&owner->possessions);
	bool found = first != NULL;

	if (found) {
		*taken = *first;
		forget(first);
	}
	pthread_mutex_unlock(&lock);
	return found;
}

void ownership_release_all(struct owner *owner)
{
	struct possession taken;

	while (take_first(owner, &taken))
		if (taken.generation == owner->context->generation)
			taken.release(taken.object);
}
