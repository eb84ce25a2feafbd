/*
 * Stream-ordered allocation. Memory comes from the device's heap at once, and goes back when the
 * stream has reached the free; until then, only that stream may have it again. A pool only keeps
 * the accounts. Any thread may call.
 */
#ifndef COCL_RUNTIME_ALLOCATION_POOL_H
#define COCL_RUNTIME_ALLOCATION_POOL_H

#include "runtime/stream/stream.h"

enum {
	cudaMemAllocationTypePinned = 1
};

struct cudaMemPoolProps {
	int allocType;
	int handleTypes;
	struct cudaMemLocation location;
	void *win32SecurityAttributes;
	size_t maxSize;
	uint8_t usage_and_reserved[56];
};

struct pool {
	struct handle handle;
	struct context *context;
	uint64_t byte_limit; /* or 0 */
	_Atomic uint64_t attributes[POOL_ATTRIBUTE_END];
	atomic_uint peers; /* a bit for each other device that was given access */
	bool is_destroyed; /* it goes with its last allocation */
};

/* Whether we can make such memory, and there is such a device. */
cudaError_t pool_check_properties(const struct cudaMemPoolProps *properties);

cudaError_t pool_create(struct context *context, uint64_t byte_limit, struct pool **pool);
cudaError_t pool_destroy(struct pool *pool);

cudaError_t pool_default(struct context *context, struct pool **pool);
cudaError_t pool_current(struct context *context, struct pool **pool);
void pool_make_current(struct pool *pool);

/* Take what STREAM has freed, unless that would waste more than half of it. */
bool pool_reuse(const struct stream *stream, struct allocation *allocation);

/* Enter an allocation in its pool's accounts; take it out, if it has a pool. */
void pool_charge(const struct allocation *allocation);
void pool_discharge(const struct allocation *allocation);

/* For stream_submit, with the context locked. The allocation must be internal by now. */
cudaError_t pool_execute_free(struct stream *stream, uint64_t address);

/* Give back to the heaps what streams have finished with. */
void pool_collect(void);

/* Before all of the context's memory is freed. */
void pool_reset(const struct context *context);

#endif
