/*
 * The memory of graphs' allocation nodes. It is taken when the node is made, and kept while any
 * node names it or it is live: from the launch that allocates it to the free. Any thread may call.
 */
#ifndef COCL_RUNTIME_GRAPH_GRAPH_MEMORY_H
#define COCL_RUNTIME_GRAPH_GRAPH_MEMORY_H

#include "runtime/stream/stream.h"

/* The caller is its first holder. */
cudaError_t graph_memory_create(struct context *context, uint64_t size, uint64_t *address);
void graph_memory_hold(uint64_t address);
void graph_memory_drop(uint64_t address);

/* 0 if no such memory starts at ADDRESS. */
uint64_t graph_memory_size(uint64_t address);

/* Make it live. If it is already, that fails, unless the graph frees it automatically. */
cudaError_t graph_memory_begin(uint64_t address, bool frees_automatically);

/* End its life. *IS_LAST says that the caller must free it, once no work uses it. */
cudaError_t graph_memory_end(uint64_t address, bool *is_last);

/* The bytes that a device's graphs have, now and at most. */
uint64_t graph_memory_used(const struct context *context, bool at_most);
void graph_memory_clear_peak(const struct context *context);

void graph_memory_reset(const struct context *context);

#endif
