#include "runtime/graph/graph-memory.h"

#include <stdlib.h>

#include "runtime/allocation/allocate.h"
#include "runtime/base/lock.h"

struct graph_memory {
	struct handle handle;
	struct allocation allocation;
	size_t holders;
	bool is_live;
	LIST_ENTRY(graph_memory) in_list;
};

static struct lock lock = LOCK_INITIALIZER(LOCK_GRAPH_MEMORY);
static LIST_HEAD(, graph_memory) memories;
static _Atomic uint64_t used_bytes[DEVICE_LIMIT];
static _Atomic uint64_t peak_bytes[DEVICE_LIMIT];

static struct graph_memory *find(uint64_t address)
{
	return handle_find(HANDLE_GRAPH_MEMORY, memory_pointer(address));
}

cudaError_t graph_memory_create(struct context *context, uint64_t size, uint64_t *address)
{
	struct allocation allocation = allocation_of_our_own(size);
	int ordinal = context->device->ordinal;
	struct graph_memory *memory;

	TRY(allocate_memory(context, &allocation));
	memory = malloc(sizeof *memory);
	if (memory)
		*memory = (struct graph_memory){ .allocation = allocation, .holders = 1 };
	if (!memory ||
	    !handle_add(HANDLE_GRAPH_MEMORY, &memory->handle, memory_pointer(allocation.address))) {
		free(memory);
		heap_free(allocation.address);
		return cudaErrorMemoryAllocation;
	}
	lock_take(&lock);
	LIST_INSERT_HEAD(&memories, memory, in_list);
	used_bytes[ordinal] += size;
	peak_bytes[ordinal] = MAX(peak_bytes[ordinal], used_bytes[ordinal]);
	lock_release(&lock);
	*address = allocation.address;
	return cudaSuccess;
}

static void forget(struct graph_memory *memory)
{
	used_bytes[memory->allocation.context->device->ordinal] -= memory->allocation.size;
	handle_remove(HANDLE_GRAPH_MEMORY, &memory->handle);
	LIST_REMOVE(memory, in_list);
	free(memory);
}

void graph_memory_hold(uint64_t address)
{
	HOLD_LOCK(&lock);
	struct graph_memory *memory = find(address);

	if (memory)
		memory->holders++;
}

void graph_memory_drop(uint64_t address)
{
	struct context *owner = NULL;
	struct graph_memory *memory;

	lock_take(&lock);
	memory = find(address);
	if (memory && --memory->holders == 0 && !memory->is_live) {
		owner = memory->allocation.context;
		forget(memory);
	}
	lock_release(&lock);
	if (owner) {
		stream_wait_for_all(owner);
		heap_free(address);
	}
}

uint64_t graph_memory_size(uint64_t address)
{
	HOLD_LOCK(&lock);
	struct graph_memory *memory = find(address);

	return memory ? memory->allocation.size : 0;
}

cudaError_t graph_memory_begin(uint64_t address, bool frees_automatically)
{
	HOLD_LOCK(&lock);
	struct graph_memory *memory = find(address);

	if (!memory || (memory->is_live && !frees_automatically))
		return cudaErrorInvalidValue;
	memory->is_live = true;
	return cudaSuccess;
}

cudaError_t graph_memory_end(uint64_t address, bool *is_last)
{
	HOLD_LOCK(&lock);
	struct graph_memory *memory = find(address);

	if (!memory || !memory->is_live)
		return cudaErrorInvalidValue;
	memory->is_live = false;
	*is_last = !memory->holders;
	if (*is_last)
		forget(memory);
	return cudaSuccess;
}

uint64_t graph_memory_used(const struct context *context, bool at_most)
{
	return (at_most ? peak_bytes : used_bytes)[context->device->ordinal];
}

void graph_memory_clear_peak(const struct context *context)
{
	peak_bytes[context->device->ordinal] = 0;
}

void graph_memory_reset(const struct context *context)
{
	struct graph_memory *next;

	lock_take(&lock);
	for (struct graph_memory *memory = LIST_FIRST(&memories); memory; memory = next) {
		next = LIST_NEXT(memory, in_list);
		if (memory->allocation.context == context)
			forget(memory);
	}
	lock_release(&lock);
}
