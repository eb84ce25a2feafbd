/* The memory that a program asks for, on top of the heaps. Any thread may call. */
#ifndef COCL_RUNTIME_ALLOCATION_ALLOCATE_H
#define COCL_RUNTIME_ALLOCATION_ALLOCATE_H

#include "runtime/device/context.h"

/* If memory is short, this waits for what streams are yet to free. A failure is reported. */
cudaError_t allocate_memory(struct context *context, struct allocation *allocation);

/* Free the allocation that starts at ADDRESS, which no work may still use. False if none does. */
bool allocate_release(uint64_t address);

#endif
