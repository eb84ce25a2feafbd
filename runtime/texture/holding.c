#include "runtime/texture/holding.h"

#include "runtime/allocation/allocate.h"
#include "runtime/stream/stream-progress.h"

enum {
	RETIRED_LIMIT = 1 << 16
};

/* Memory that work on its way may still read. */
struct retired {
	uint64_t generation;
	uint64_t address;
};

static struct retired_list {
	LIST_OF(struct retired);
} retirements[DEVICE_LIMIT]; /* each under its context's lock */

/* Free it all if the device is idle. One that never is gets waited for, rather than run out. */
static void collect(struct context *context)
{
	struct retired_list *waiting = &retirements[context->device->ordinal];
	struct retired_list taken = { 0 };

	lock_take(&context->lock);

	bool is_full = waiting->count >= RETIRED_LIMIT;

	if (is_full || (waiting->count && stream_visit_unfinished(context, stream_poll))) {
		taken = *waiting;
		*waiting = (struct retired_list){ 0 };
	}
	lock_release(&context->lock);
	if (is_full)
		context_synchronize(context);
	FOR_EACH (retired, &taken)
		if (retired.generation == context->generation)
			heap_free(retired.address);
	LIST_RELEASE(&taken);
}

cudaError_t holding_allocate(struct context *context, struct holding *holding, uint64_t size)
{
	struct allocation memory = allocation_of_our_own(size);

	collect(context);
	holding->context = context;
	holding->generation = context->generation;
	TRY(allocate_memory(context, &memory));
	holding->address = memory.address;
	return cudaSuccess;
}

void *holding_find(enum handle_kind kind, const void *key)
{
	struct holding *holding = handle_find(kind, key);

	return holding && holding->generation == holding->context->generation ? holding : NULL;
}

cudaError_t holding_release(const struct holding *holding)
{
	cudaError_t status = context_synchronize(holding->context);

	heap_free(holding->address);
	return status;
}

cudaError_t holding_retire(const struct holding *holding)
{
	struct context *context = holding->context;
	bool is_listed;

	lock_take(&context->lock);
	is_listed = LIST_ADD(NULL, &retirements[context->device->ordinal],
			     (struct retired){ holding->generation, holding->address });
	lock_release(&context->lock);
	if (!is_listed)
		return holding_release(holding);
	collect(context);
	return context->sticky_error;
}
