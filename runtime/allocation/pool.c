#include "runtime/allocation/pool.h"

#include <stdlib.h>

#include "runtime/base/lock.h"
#include "runtime/base/status.h"
#include "runtime/base/tree.h"
#include "runtime/device/completion.h"
#include "runtime/stream/stream-progress.h"

/* Memory that a stream has yet to finish with. */
struct freed {
	struct allocation allocation;
	struct stream *stream;
	cl_event last_use;
	TAILQ_ENTRY(freed) in_stream;
};

static struct lock lock = LOCK_INITIALIZER(LOCK_POOLS);
static LIST_HEAD(, stream) freeing_streams;
static void *reusable; /* a tree of what streams have freed of their own device's memory */
static struct pool *default_pools[DEVICE_LIMIT];
static struct pool *_Atomic chosen_pools[DEVICE_LIMIT];

cudaError_t pool_check_properties(const struct cudaMemPoolProps *properties)
{
	if (!properties || !properties->allocType || !properties->location.type)
		return cudaErrorInvalidValue;
	if (properties->handleTypes)
		return api_unsupported("a memory pool for other processes");
	if (properties->allocType != cudaMemAllocationTypePinned ||
	    properties->location.type != cudaMemLocationTypeDevice)
		return api_unsupported("a pool of host or managed memory");
	if (device_check(properties->location.id) != cudaSuccess)
		return cudaErrorInvalidValue;
	return cudaSuccess;
}

cudaError_t pool_create(struct context *context, uint64_t byte_limit, struct pool **pool)
{
	*pool = malloc(sizeof **pool);
	if (!*pool)
		return cudaErrorMemoryAllocation;
	**pool = (struct pool){ .context = context,
				.byte_limit = byte_limit,
				.attributes = { [cudaMemPoolReuseFollowEventDependencies] = 1,
						[cudaMemPoolReuseAllowOpportunistic] = 1,
						[cudaMemPoolReuseAllowInternalDependencies] = 1 } };
	if (handle_add(HANDLE_POOL, &(*pool)->handle, *pool))
		return cudaSuccess;
	free(*pool);
	*pool = NULL;
	return cudaErrorMemoryAllocation;
}

static void free_if_finished(struct pool *pool)
{
	if (pool->is_destroyed && !pool->attributes[cudaMemPoolAttrUsedMemCurrent])
		free(pool);
}

cudaError_t pool_destroy(struct pool *pool)
{
	int ordinal = pool->context->device->ordinal;

	HOLD_LOCK(&lock);
	if (pool == default_pools[ordinal])
		return cudaErrorInvalidValue;
	if (chosen_pools[ordinal] == pool)
		chosen_pools[ordinal] = NULL;
	handle_remove(HANDLE_POOL, &pool->handle);
	pool->is_destroyed = true;
	free_if_finished(pool);
	return cudaSuccess;
}

cudaError_t pool_default(struct context *context, struct pool **pool)
{
	struct pool **slot = &default_pools[context->device->ordinal];

	HOLD_LOCK(&lock);
	if (!*slot)
		TRY(pool_create(context, 0, slot));
	*pool = *slot;
	return cudaSuccess;
}

cudaError_t pool_current(struct context *context, struct pool **pool)
{
	*pool = chosen_pools[context->device->ordinal];
	return *pool ? cudaSuccess : pool_default(context, pool);
}

void pool_make_current(struct pool *pool)
{
	chosen_pools[pool->context->device->ordinal] = pool;
}

static void set_used(struct pool *pool, uint64_t used)
{
	pool->attributes[cudaMemPoolAttrUsedMemCurrent] = used;
	pool->attributes[cudaMemPoolAttrReservedMemCurrent] = used;
	if (used > pool->attributes[cudaMemPoolAttrUsedMemHigh])
		pool->attributes[cudaMemPoolAttrUsedMemHigh] = used;
	if (used > pool->attributes[cudaMemPoolAttrReservedMemHigh])
		pool->attributes[cudaMemPoolAttrReservedMemHigh] = used;
}

void pool_charge(const struct allocation *allocation)
{
	struct pool *pool = allocation->pool;

	lock_take(&lock);
	set_used(pool, pool->attributes[cudaMemPoolAttrUsedMemCurrent] + allocation->size);
	lock_release(&lock);
}

void pool_discharge(const struct allocation *allocation)
{
	struct pool *pool = allocation->pool;

	if (!pool)
		return;
	lock_take(&lock);
	set_used(pool, pool->attributes[cudaMemPoolAttrUsedMemCurrent] - allocation->size);
	free_if_finished(pool);
	lock_release(&lock);
}

static int compare_freed(const void *left_freed, const void *right_freed)
{
	const struct freed *left = left_freed;
	const struct freed *right = right_freed;

	if (left->stream != right->stream)
		return tree_compare_numbers((uintptr_t)left->stream, (uintptr_t)right->stream);
	if (left->allocation.size != right->allocation.size)
		return tree_compare_numbers(left->allocation.size, right->allocation.size);
	return tree_compare_numbers(left->allocation.address, right->allocation.address);
}

static void remember(struct freed *freed)
{
	struct stream_frees *frees = &freed->stream->frees;

	if (TAILQ_EMPTY(&frees->in_order)) {
		TAILQ_INIT(&frees->in_order);
		LIST_INSERT_HEAD(&freeing_streams, freed->stream, frees.in_list);
	}
	TAILQ_INSERT_TAIL(&frees->in_order, freed, in_stream);
	if (freed->allocation.context == freed->stream->context)
		tsearch(freed, &reusable, compare_freed);
}

static void forget(struct freed *freed)
{
	struct stream *stream = freed->stream;

	tdelete(freed, &reusable, compare_freed);
	TAILQ_REMOVE(&stream->frees.in_order, freed, in_stream);
	if (TAILQ_EMPTY(&stream->frees.in_order))
		LIST_REMOVE(stream, frees.in_list);
	completion_replace(&freed->last_use, NULL);
	free(freed);
}

bool pool_reuse(const struct stream *stream, struct allocation *allocation)
{
	const struct freed wanted = { .allocation.size = allocation->size,
				      .stream = (struct stream *)stream };
	struct freed *freed;

	lock_take(&lock);
	freed = tree_find_from(&wanted, &reusable, compare_freed);
	if (freed && freed->stream == stream && freed->allocation.size / 2 <= allocation->size) {
		allocation->context = stream->context;
		allocation->address = freed->allocation.address;
		heap_reissue(allocation);
		forget(freed);
	}
	lock_release(&lock);
	return allocation->address != 0;
}

cudaError_t pool_execute_free(struct stream *stream, uint64_t address)
{
	struct freed *freed = calloc(1, sizeof *freed);

	if (!freed)
		return cudaErrorMemoryAllocation;
	heap_find(address, &freed->allocation);
	freed->stream = stream;
	freed->last_use = stream_share_end(stream);
	lock_take(&lock);
	remember(freed);
	lock_release(&lock);
	return cudaSuccess;
}

/* A stream reaches its frees in order, so the first that it has not reached ends the search. */
static void collect_from(struct stream *stream)
{
	struct freed *next;

	for (struct freed *freed = TAILQ_FIRST(&stream->frees.in_order);
	     freed && completion_reached(stream->context, freed->last_use); freed = next) {
		next = TAILQ_NEXT(freed, in_stream);
		heap_free(freed->allocation.address);
		forget(freed);
	}
}

void pool_collect(void)
{
	struct stream *next;

	lock_take(&lock);
	for (struct stream *stream = LIST_FIRST(&freeing_streams); stream; stream = next) {
		next = LIST_NEXT(stream, frees.in_list);
		collect_from(stream);
	}
	lock_release(&lock);
}

static void forget_memory_of(struct stream *stream, const struct context *context)
{
	struct freed *next;

	for (struct freed *freed = TAILQ_FIRST(&stream->frees.in_order); freed; freed = next) {
		next = TAILQ_NEXT(freed, in_stream);
		if (freed->allocation.context == context)
			forget(freed);
	}
}

void pool_reset(const struct context *context)
{
	int ordinal = context->device->ordinal;
	struct stream *next;

	lock_take(&lock);
	for (struct stream *stream = LIST_FIRST(&freeing_streams); stream; stream = next) {
		next = LIST_NEXT(stream, frees.in_list);
		forget_memory_of(stream, context);
	}
	if (default_pools[ordinal])
		set_used(default_pools[ordinal], 0);
	chosen_pools[ordinal] = NULL;
	lock_release(&lock);
}
