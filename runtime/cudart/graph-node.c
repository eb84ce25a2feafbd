/* Giving nodes their work. Each kind can go into a new node, an old one, or an executable's. */
#include <stdlib.h>

#include "runtime/base/status.h"
#include "runtime/cudart/copy-3d.h"
#include "runtime/cudart/export.h"
#include "runtime/cudart/graph-types.h"
#include "runtime/graph/graph-memory.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/dispatch.h"
#include "runtime/launch/occupancy.h"
#include "runtime/stream/event.h"
#include "runtime/submit/copy.h"
#include "runtime/submit/executable.h"
#include "runtime/submit/lifetime.h"

struct target {
	enum {
		NEW_NODE,
		OLD_NODE,
		EXECUTABLE_NODE
	} kind;
	struct graph_node **added;
	struct graph *graph;
	struct graph_node *const *dependencies;
	size_t dependency_count;
	struct graph_node *node;
	struct executable *executable;
};

static cudaError_t put(const struct target *target, const struct graph_work *work)
{
	if (target->kind == NEW_NODE) {
		TRY(target->added ? graph_check(target->graph) : cudaErrorInvalidValue);
		TRY(graph_check_members(target->graph, target->dependencies,
					target->dependency_count));
		return graph_add_node(target->graph, target->dependencies, target->dependency_count,
				      work, target->added);
	}
	TRY(graph_check_node(target->node));
	if (target->node->work.type != work->type)
		return cudaErrorInvalidValue;
	if (target->kind == OLD_NODE)
		return graph_set_work(target->node, work);
	TRY(executable_check(target->executable));
	return executable_set_work(target->executable, target->node, work);
}

static cudaError_t put_operation(const struct target *target, struct context *context,
				 const struct operation *operation)
{
	struct graph_work work = graph_work_of(context, operation);

	return put(target, &work);
}

static cudaError_t put_launch(const struct target *target, struct context *context,
			      struct operation operation, const struct cudaKernelNodeParams *launch)
{
	const struct kernel_signature *signature = operation.launch.program->kernel->signature;
	uint8_t parameters[MAX(signature->parameter_bytes, 1)];

	if (launch->kernelParams && launch->extra)
		return cudaErrorInvalidValue;
	TRY(launch->extra ? arguments_copy_packed(signature, launch->extra, parameters)
			  : arguments_pack(signature, launch->kernelParams, parameters));
	operation.launch.parameters = parameters;
	return put_operation(target, context, &operation);
}

static cudaError_t put_kernel(const struct target *target,
			      const struct cudaKernelNodeParams *launch)
{
	struct operation operation = { .kind = OPERATION_LAUNCH };
	struct launch_configuration configuration;
	struct context *context;
	struct kernel *kernel;

	TRY(launch ? context_current(&context) : cudaErrorInvalidValue);
	TRY(kernel_find(launch->func, &kernel));
	configuration =
		(struct launch_configuration){ .grid = launch->gridDim,
					       .block = launch->blockDim,
					       .dynamic_shared_bytes = launch->sharedMemBytes };
	TRY(dispatch_prepare(context, kernel, &configuration, &operation.launch));
	/* A launch that was captured as cooperative stays so. */
	if (target->kind != NEW_NODE && graph_check_node(target->node) == cudaSuccess &&
	    target->node->arguments && target->node->work.operation.launch.grid_workspace)
		TRY(occupancy_make_cooperative(context, &operation.launch));
	return put_launch(target, context, operation, launch);
}

static cudaError_t put_copy(const struct target *target, struct copy_request request)
{
	struct operation operation;
	struct context *context;

	TRY(context_current(&context));
	TRY(copy_record(context, request, &operation));
	return put_operation(target, context, &operation);
}

static cudaError_t put_box(const struct target *target, const struct cudaMemcpy3DParms *box)
{
	struct copy_request request;

	TRY(copy_of_box(box, &request));
	return put_copy(target, request);
}

static cudaError_t put_symbol_write(const struct target *target, const void *symbol,
				    const void *from, size_t size, size_t offset,
				    enum cudaMemcpyKind kind)
{
	struct copy_request request;

	TRY(copy_to_symbol(symbol, from, size, offset, kind, &request));
	return put_copy(target, request);
}

static cudaError_t put_symbol_read(const struct target *target, void *to, const void *symbol,
				   size_t size, size_t offset, enum cudaMemcpyKind kind)
{
	struct copy_request request;

	TRY(copy_from_symbol(to, symbol, size, offset, kind, &request));
	return put_copy(target, request);
}

static cudaError_t put_fill(const struct target *target, const struct cudaMemsetParams *given)
{
	struct fill_operation fill;
	struct operation operation;
	struct context *context;
	size_t width;

	TRY(given ? context_current(&context) : cudaErrorInvalidValue);
	if ((given->elementSize != 1 && given->elementSize != 2 && given->elementSize != 4) ||
	    __builtin_mul_overflow(given->width, given->elementSize, &width))
		return cudaErrorInvalidValue;
	fill = (struct fill_operation){ .destination = { (uintptr_t)given->dst,
							 given->height > 1 ? given->pitch : width },
					.extent = { width, given->height },
					.value = given->value,
					.element_size = given->elementSize };
	TRY(fill_record(context, fill, &operation));
	return put_operation(target, context, &operation);
}

static cudaError_t put_host(const struct target *target, const struct cudaHostNodeParams *host)
{
	if (!host || !host->fn)
		return cudaErrorInvalidValue;
	return put_operation(
		target, NULL,
		&(struct operation){ .kind = OPERATION_HOST,
				     .host = { .function = host->fn, .data = host->userData } });
}

static cudaError_t put_child(const struct target *target, struct graph *child)
{
	TRY(graph_check(child));
	if (graph_has_conditions(child))
		return cudaErrorNotSupported;
	return put(target, &(struct graph_work){ .type = cudaGraphNodeTypeGraph, .child = child });
}

static cudaError_t put_nothing(const struct target *target)
{
	return put(target, &(struct graph_work){ .type = cudaGraphNodeTypeEmpty });
}

static cudaError_t put_event(const struct target *target, enum operation_kind kind,
			     cudaEvent_t event)
{
	struct operation operation = { .kind = kind };

	if (event_find(event, &operation.event) != cudaSuccess)
		return cudaErrorInvalidValue;
	return put_operation(target, kind == OPERATION_RECORD ? operation.event->context : NULL,
			     &operation);
}

static cudaError_t put_allocation(const struct target *target,
				  struct cudaMemAllocNodeParams *allocation)
{
	struct operation operation = { .kind = OPERATION_ALLOCATE };
	struct context *context;
	cudaError_t status;

	if (!allocation || !allocation->bytesize || target->kind != NEW_NODE)
		return cudaErrorInvalidValue;
	TRY(pool_check_properties(&allocation->poolProps));
	TRY(context_get(allocation->poolProps.location.id, &context));
	TRY(graph_memory_create(context, allocation->bytesize, &operation.address));
	status = put_operation(target, context, &operation);
	graph_memory_drop(operation.address);
	allocation->dptr = status == cudaSuccess ? memory_pointer(operation.address) : NULL;
	return status;
}

static cudaError_t put_free(const struct target *target, void *pointer)
{
	const struct operation operation = { .kind = OPERATION_FREE,
					     .address = (uintptr_t)pointer };
	struct allocation allocation;

	if (!graph_memory_size(operation.address) || !heap_find(operation.address, &allocation) ||
	    target->kind != NEW_NODE)
		return cudaErrorInvalidValue;
	return put_operation(target, allocation.context, &operation);
}

static bool has_possible_size(const struct cudaConditionalNodeParams *conditional)
{
	static const unsigned int most_bodies[] = { [cudaGraphCondTypeIf] = 2,
						    [cudaGraphCondTypeWhile] = 1,
						    [cudaGraphCondTypeSwitch] = UINT_MAX };

	return conditional->type < ARRAY_SIZE(most_bodies) && conditional->size &&
	       conditional->size <= most_bodies[conditional->type];
}

/* Give a new conditional node its empty bodies. */
static cudaError_t add_bodies(struct graph_node *node, unsigned int count)
{
	struct graph empty = { 0 };
	const struct graph_work body = { .type = cudaGraphNodeTypeGraph, .child = &empty };

	node->bodies = calloc(count, sizeof(struct graph *));
	if (!node->bodies)
		return cudaErrorMemoryAllocation;
	for (unsigned int i = 0; i < count; i++) {
		struct graph_node *holder;

		TRY(graph_add_node(node->work.child, NULL, 0, &body, &holder));
		node->bodies[i] = holder->work.child;
	}
	return cudaSuccess;
}

static cudaError_t put_conditional(const struct target *target,
				   struct cudaConditionalNodeParams *conditional)
{
	struct graph empty = { 0 };
	const struct graph_work work = { .type = cudaGraphNodeTypeConditional,
					 .child = &empty,
					 .condition = condition_find(conditional->handle),
					 .conditional_type = conditional->type };
	cudaError_t status;

	if (target->kind != NEW_NODE || !work.condition || !has_possible_size(conditional))
		return cudaErrorInvalidValue;
	TRY(put(target, &work));
	status = add_bodies(*target->added, conditional->size);
	if (status == cudaSuccess)
		conditional->phGraph_out = (*target->added)->bodies;
	else
		graph_destroy_node(*target->added);
	return status;
}

static cudaError_t put_any(const struct target *target, struct cudaGraphNodeParams *any)
{
	if (!any)
		return cudaErrorInvalidValue;
	switch (any->type) {
	case cudaGraphNodeTypeKernel:
		return put_kernel(target, &any->kernel);
	case cudaGraphNodeTypeMemcpy:
		return put_box(target, &any->copy.box);
	case cudaGraphNodeTypeMemset:
		return put_fill(target, &any->fill);
	case cudaGraphNodeTypeHost:
		return put_host(target, &any->host);
	case cudaGraphNodeTypeGraph:
		return put_child(target, any->child);
	case cudaGraphNodeTypeEmpty:
		return put_nothing(target);
	case cudaGraphNodeTypeWaitEvent:
		return put_event(target, OPERATION_WAIT, any->event);
	case cudaGraphNodeTypeEventRecord:
		return put_event(target, OPERATION_RECORD, any->event);
	case cudaGraphNodeTypeMemAlloc:
		return put_allocation(target, &any->allocation);
	case cudaGraphNodeTypeMemFree:
		return put_free(target, any->freed);
	case cudaGraphNodeTypeConditional:
		return put_conditional(target, &any->conditional);
	}
	return api_unsupported("an external semaphore node");
}

static cudaError_t create_condition(uint64_t *handle, struct graph *graph,
				    unsigned int default_value, unsigned int flags)
{
	const unsigned int assign_default = 1;
	struct condition *condition;
	struct context *context;

	TRY(handle && flags <= assign_default ? graph_check(graph) : cudaErrorInvalidValue);
	TRY(context_current(&context));
	TRY(condition_create(context, flags ? &default_value : NULL, &condition));
	if (!LIST_ADD(NULL, &graph->conditions, condition)) {
		condition_drop(condition);
		return cudaErrorMemoryAllocation;
	}
	*handle = condition->address;
	return cudaSuccess;
}

API_FUNCTION(cudaGraphConditionalHandleCreate,
	     (uint64_t * handle, struct graph *graph, unsigned int default_value,
	      unsigned int flags),
	     create_condition(handle, graph, default_value, flags))

/* Exports that take a target's parameters and then the rest. RESULT may use `target`. */
#define API_TARGETED(name, parameters, result, ...)                                         \
	API_FUNCTION(name, parameters, ({                                                   \
			     const struct target *target = &(struct target){ __VA_ARGS__ }; \
			     result;                                                        \
		     }))

#define API_ADD_NODE(name, result, ...)                                        \
	API_TARGETED(name,                                                     \
		     (struct graph_node * *added, struct graph * graph,        \
		      struct graph_node *const *dependencies, __VA_ARGS__),    \
		     result, .kind = NEW_NODE, .added = added, .graph = graph, \
		     .dependencies = dependencies, .dependency_count = count)

#define API_SET_NODE(name, result, ...)                                                       \
	API_TARGETED(name, (struct graph_node * node, __VA_ARGS__), result, .kind = OLD_NODE, \
		     .node = node)

#define API_SET_EXECUTABLE_NODE(name, result, ...)                                            \
	API_TARGETED(name,                                                                    \
		     (struct executable * executable, struct graph_node * node, __VA_ARGS__), \
		     result, .kind = EXECUTABLE_NODE, .node = node, .executable = executable)

#define API_NODE(add, set, set_in_executable, result, ...)   \
	API_ADD_NODE(add, result, size_t count, __VA_ARGS__) \
	API_SET_NODE(set, result, __VA_ARGS__)               \
	API_SET_EXECUTABLE_NODE(set_in_executable, result, __VA_ARGS__)

API_NODE(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
	 put_kernel(target, launch), const struct cudaKernelNodeParams *launch)

API_NODE(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
	 put_box(target, box), const struct cudaMemcpy3DParms *box)

API_NODE(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
	 cudaGraphExecMemcpyNodeSetParams1D, put_copy(target, copy_of_bytes(to, from, size, kind)),
	 void *to, const void *from, size_t size, enum cudaMemcpyKind kind)

API_NODE(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
	 cudaGraphExecMemcpyNodeSetParamsToSymbol,
	 put_symbol_write(target, symbol, from, size, offset, kind), const void *symbol,
	 const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)

API_NODE(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
	 cudaGraphExecMemcpyNodeSetParamsFromSymbol,
	 put_symbol_read(target, to, symbol, size, offset, kind), void *to, const void *symbol,
	 size_t size, size_t offset, enum cudaMemcpyKind kind)

API_NODE(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
	 put_fill(target, fill), const struct cudaMemsetParams *fill)

API_NODE(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
	 put_host(target, host), const struct cudaHostNodeParams *host)

API_NODE(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
	 cudaGraphExecEventRecordNodeSetEvent, put_event(target, OPERATION_RECORD, event),
	 cudaEvent_t event)

API_NODE(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
	 cudaGraphExecEventWaitNodeSetEvent, put_event(target, OPERATION_WAIT, event),
	 cudaEvent_t event)

API_ADD_NODE(cudaGraphAddChildGraphNode, put_child(target, child), size_t count,
	     struct graph *child)

API_SET_EXECUTABLE_NODE(cudaGraphExecChildGraphNodeSetParams, put_child(target, child),
			struct graph *child)

API_ADD_NODE(cudaGraphAddEmptyNode, put_nothing(target), size_t count)

API_ADD_NODE(cudaGraphAddMemAllocNode, put_allocation(target, allocation), size_t count,
	     struct cudaMemAllocNodeParams *allocation)

API_ADD_NODE(cudaGraphAddMemFreeNode, put_free(target, pointer), size_t count, void *pointer)

API_ADD_NODE(cudaGraphAddNode_cuda12, put_any(target, any), size_t count,
	     struct cudaGraphNodeParams *any)

API_ADD_NODE(cudaGraphAddNode_v2, put_any(target, any), const void *edge_data UNUSED, size_t count,
	     struct cudaGraphNodeParams *any)

API_ADD_NODE(cudaGraphAddNode, put_any(target, any), const void *edge_data UNUSED, size_t count,
	     struct cudaGraphNodeParams *any)

API_SET_NODE(cudaGraphNodeSetParams, put_any(target, any), struct cudaGraphNodeParams *any)

API_SET_EXECUTABLE_NODE(cudaGraphExecNodeSetParams, put_any(target, any),
			struct cudaGraphNodeParams *any)
