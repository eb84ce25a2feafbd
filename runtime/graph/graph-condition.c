#include "runtime/graph/graph-condition.h"

#include <stdlib.h>

#include "runtime/allocation/allocate.h"
#include "runtime/stream/transfer.h"
#include "runtime/workarounds/shutdown.h"

/* A condition outlives a reset, which frees its address for a new one. */
static void forget_earlier_owner(uint64_t address)
{
	struct condition *earlier = condition_find(address);

	if (earlier)
		handle_remove(HANDLE_CONDITION, &earlier->handle);
}

static cudaError_t make_word(struct condition *condition)
{
	struct allocation word = allocation_of_our_own(sizeof(uint32_t));

	TRY(allocate_memory(condition->context, &word));
	condition->address = word.address;
	TRY(transfer_clear(condition->context, word.address, word.size));
	forget_earlier_owner(word.address);
	return handle_add(HANDLE_CONDITION, &condition->handle, memory_pointer(word.address))
		       ? cudaSuccess
		       : cudaErrorMemoryAllocation;
}

cudaError_t condition_create(struct context *context, const uint32_t *default_value,
			     struct condition **condition)
{
	cudaError_t status;

	*condition = malloc(sizeof **condition);
	if (!*condition)
		return cudaErrorMemoryAllocation;
	**condition = (struct condition){ .holders = 1,
					  .context = context,
					  .generation = context->generation,
					  .has_default = default_value != NULL,
					  .default_value = default_value ? *default_value : 0 };
	status = make_word(*condition);
	if (status != cudaSuccess)
		condition_drop(*condition);
	return status;
}

struct condition *condition_find(uint64_t address)
{
	return handle_find(HANDLE_CONDITION, memory_pointer(address));
}

void condition_hold(struct condition *condition)
{
	condition->holders++;
}

void condition_drop(struct condition *condition)
{
	if (--condition->holders)
		return;
	handle_remove(HANDLE_CONDITION, &condition->handle);
	if (condition->address && condition_is_alive(condition) && !shutdown_has_begun()) {
		/* A kernel may yet set it. */
		stream_wait_for_all(condition->context);
		allocate_release(condition->address);
	}
	free(condition);
}
