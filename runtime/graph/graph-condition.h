/*
 * What decides a conditional node: a word of device memory that kernels set. Its address is the
 * program's handle. It lasts while its graph, or any node that tests it, does.
 */
#ifndef COCL_RUNTIME_GRAPH_GRAPH_CONDITION_H
#define COCL_RUNTIME_GRAPH_GRAPH_CONDITION_H

#include "runtime/stream/stream.h"

enum cudaGraphConditionalNodeType {
	cudaGraphCondTypeIf,
	cudaGraphCondTypeWhile,
	cudaGraphCondTypeSwitch,
};

struct condition {
	struct handle handle;
	atomic_uint holders;
	const struct executable *user; /* or NULL */
	struct context *context;
	uint64_t generation; /* the context's */
	uint64_t address;
	bool has_default;
	uint32_t default_value;
};

/* The caller holds the new condition. DEFAULT_VALUE may be NULL. */
cudaError_t condition_create(struct context *context, const uint32_t *default_value,
			     struct condition **condition);

/* NULL if there is none. */
struct condition *condition_find(uint64_t address);

void condition_hold(struct condition *condition);
void condition_drop(struct condition *condition);

/* A reset frees its memory. */
static inline bool condition_is_alive(const struct condition *condition)
{
	return condition->generation == condition->context->generation;
}

#endif
