#include "runtime/allocation/ownership.h"

#include <stdlib.h>

#include "runtime/base/handle.h"
#include "runtime/base/lock.h"

struct possession {
	struct handle handle;
	void *object;
	void (*release)(void *object);
	uint64_t generation; /* the context's: after a reset, the address may be another's */
	LIST_ENTRY(possession) in_owner;
};

static struct lock lock = LOCK_INITIALIZER(LOCK_OWNERSHIP);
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
	lock_take(&lock);

	struct possession *possession = handle_find(HANDLE_POSSESSION, object);

	if (possession)
		forget(possession);
	lock_release(&lock);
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
	lock_take(&lock);
	if (handle_add(HANDLE_POSSESSION, &possession->handle, object)) {
		LIST_INSERT_HEAD(&current_owner->possessions, possession, in_owner);
		possession_count++;
	} else {
		free(possession);
	}
	lock_release(&lock);
}

static bool take_first(struct owner *owner, struct possession *taken)
{
	HOLD_LOCK(&lock);
	struct possession *first = LIST_FIRST(&owner->possessions);

	if (!first)
		return false;
	*taken = *first;
	forget(first);
	return true;
}

void ownership_release_all(struct owner *owner)
{
	struct possession taken;

	while (take_first(owner, &taken))
		if (taken.generation == owner->context->generation)
			taken.release(taken.object);
}
