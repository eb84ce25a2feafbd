/* One buffer behind a reserved range of addresses: see memory-model.h. */
#ifndef COCL_RUNTIME_MEMORY_MEMORY_BUFFER_H
#define COCL_RUNTIME_MEMORY_MEMORY_BUFFER_H

#include "runtime/memory/memory-model.h"

extern const struct memory_model buffer_memory;

#endif
