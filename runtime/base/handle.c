#include "runtime/base/handle.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *trees[HANDLE_KIND_COUNT];

static int compare_keys(const void *left, const void *right)
{
	uintptr_t left_key = (uintptr_t)((const struct handle *)left)->key;
	uintptr_t right_key = (uintptr_t)((const struct handle *)right)->key;

	return (left_key > right_key) - (left_key < right_key);
}

bool handle_add(enum handle_kind kind, struct handle *handle, const void *key)
{
	struct handle **link;

	pthread_rwlock_wrlock(&lock);
	*handle = (struct handle){ .key = key };
	link = tsearch(handle, &trees[kind], compare_keys);
	if (link && *link != handle) {
		while (*link)
			link = &(*link)->shadowed;
		*link = handle;
	}
	pthread_rwlock_unlock(&lock);
	return link != NULL;
}

void handle_remove(enum handle_kind kind, struct handle *handle)
{
	struct handle **link;

	pthread_rwlock_wrlock(&lock);
	link = tfind(handle, &trees[kind], compare_keys);
	if (link && *link == handle && !handle->shadowed) {
		tdelete(handle, &trees[kind], compare_keys);
	} else if (link) {
		while (*link && *link != handle)
			link = &(*link)->shadowed;
		if (*link)
			*link = handle->shadowed;
	}
	pthread_rwlock_unlock(&lock);
}

void *handle_find(enum handle_kind kind, const void *key)
{
	const struct handle wanted = { .key = key };
	struct handle **node;
	struct handle *found;

	pthread_rwlock_rdlock(&lock);
	node = tfind(&wanted, &trees[kind], compare_keys);
	found = node ? *node : NULL;
	pthread_rwlock_unlock(&lock);
	return found;
}
