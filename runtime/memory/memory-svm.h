/* Shared virtual memory, and the host memory that kernels may reach: see memory-model.h. */
#ifndef COCL_RUNTIME_MEMORY_MEMORY_SVM_H
#define COCL_RUNTIME_MEMORY_MEMORY_SVM_H

#include "runtime/memory/memory-model.h"

extern const struct memory_model svm_memory;

/* For pinned and managed memory. Only some devices' kernels reach it: see struct device. */
const struct memory_source *memory_host_source(const struct device *device);

/* Pin the program's own memory, if that lets kernels reach it. That source releases the region. */
bool memory_pin(struct context *context, uint64_t address, uint64_t size, struct region *region);

#endif
