#include "runtime/texture/holding.h"

#include <stdlib.h>

#include "runtime/allocation/allocate.h"
#include "runtime/base/status.h"
#include "runtime/stream/stream-progress.h"

enum {
	RETIRED_LIMIT = 1 << 16
};

/* Memory that work on its way may still read. */
struct retired {
	struct retired *next;
	uint64_t generation;
	uint64_t address;
};

static struct {
	struct retired *first;
	uint32_t count;
} retirements[DEVICE_LIMIT]; /* each under its context's lock */

/* Free it all if the device is idle. One that never is gets waited for, rather than run out. */
static void collect(struct context *context)
{
	int ordinal = context->device->ordinal;
	struct retired *retired = NULL;

	pthread_mutex_lock(&context->lock);

	bool is_full = retirements[ordinal].count >= RETIRED_LIMIT;

	if (is_full ||
	    (retirements[ordinal].count && stream_visit_unfinished(context, stream_poll))) {
		retired = retirements[ordinal].first;
		retirements[ordinal].first = NULL;
		retirements[ordinal].count = 0;
	}
	pthread_mutex_unlock(&context->lock);
	if (is_full)
		context_synchronize(context);
	while (retired) {
		struct retired *next = retired->next;

		if (retired->generation == context->generation)
			heap_free(retired->address);
		free(retired);
		retired = next;
	}
}

cudaError_t holding_allocate(struct context *context, struct holding *holding, uint64_t size)
{
	struct allocation memory = { .size = size, .type = cudaMemoryTypeDevice, .internal = true };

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
	int ordinal = context->device->ordinal;
	struct retired *retired = malloc(sizeof *retired);

	if (!retired)
		return holding_release(holding);
	pthread_mutex_lock(&context->lock);
	*retired = (struct retired){ retirements[ordinal].first, holding->generation,
				     holding->address };
	retirements[ordinal].first = retired;
	retirements[ordinal].count++;
	pthread_mutex_unlock(&context->lock);
	collect(context);
	return context->sticky_error;
}
