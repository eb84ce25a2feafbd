/*
 * A kernel only queues its launches: see translate/lower/device-runtime.c. Once it has ended, its
 * children run in its stream, in the order of their launching, with those of the tail stream last.
 * Each child's own children come before the next child, since CUDA counts them as part of it.
 */
#include "runtime/submit/children.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/log.h"
#include "runtime/base/status.h"
#include "runtime/launch/dispatch.h"
#include "runtime/stream/transfer.h"
#include "runtime/submit/copy-plan.h"
#include "runtime/submit/run.h"
#include "runtime/submit/wait.h"
#include "translate/abi/services.h"

/* The launches that one kernel made. */
struct brood {
	struct child_launch *slots;
	const struct child_launch **order;
	size_t count;
	size_t next;
};

/* Each is that of a kernel in the one before it. */
struct broods {
	LIST_OF(struct brood);
};

bool children_may_follow(const struct operation *operation)
{
	return operation->kind == OPERATION_LAUNCH &&
	       (operation->launch.program->variant->code.flags & KERNEL_LAUNCHES);
}

static int compare_turns(const void *left_launch, const void *right_launch)
{
	const struct child_launch *const *left = left_launch;
	const struct child_launch *const *right = right_launch;

	return ((*left)->turn > (*right)->turn) - ((*left)->turn < (*right)->turn);
}

static bool is_transfer(const struct child_launch *child)
{
	return child->kernel == CHILD_COPY || child->kernel == CHILD_FILL;
}

static cudaError_t put_in_order(struct brood *brood, uint32_t slot_count,
				const struct kernel *parent)
{
	const struct module_layout *layout = parent->module->image.layout;

	for (uint32_t slot = 0; slot < slot_count;) {
		const struct child_launch *launch = &brood->slots[slot];
		bool is_kernel = launch->kernel < layout->kernel_count;

		if (is_kernel)
			slot += child_slots(layout->kernels[launch->kernel].parameter_bytes);
		else
			slot += child_slots(sizeof(struct child_transfer));
		if (!(is_kernel || is_transfer(launch)) || slot > slot_count) {
			log_problem("kernel %s launched something that is no kernel of its module",
				    parent->name);
			return cudaErrorInvalidDeviceFunction;
		}
		if (launch->turn)
			brood->order[brood->count++] = launch;
	}
	qsort(brood->order, brood->count, sizeof *brood->order, compare_turns);
	return cudaSuccess;
}

/* Empty the device's queue into a new brood, if it holds anything. */
static cudaError_t take_brood(struct context *context, const struct kernel *parent,
			      struct broods *broods)
{
	const struct child_counts none = { 0 };
	struct device_services services;

	TRY(transfer_read(context, &services, context->services, sizeof services));

	uint32_t slot_count = services.child_counts.slots;

	if (!slot_count)
		return cudaSuccess;
	TRY(transfer_write(context,
			   context->services + offsetof(struct device_services, child_counts),
			   &none, sizeof none));
	if (slot_count > CHILD_SLOT_LIMIT) {
		log_problem("kernel %s made more launches than fit in %zu MiB", parent->name,
			    CHILD_SLOT_LIMIT * sizeof(struct child_launch) >> 20);
		return cudaErrorLaunchPendingCountExceeded;
	}
	if (!LIST_ADD(NULL, broods, (struct brood){ 0 }))
		return cudaErrorMemoryAllocation;

	struct brood *brood = &broods->items[broods->count - 1];

	brood->slots = calloc(slot_count, sizeof *brood->slots);
	brood->order = calloc(slot_count, sizeof *brood->order);
	if (!brood->slots || !brood->order)
		return cudaErrorMemoryAllocation;
	TRY(transfer_read(context, brood->slots, services.children,
			  slot_count * sizeof *brood->slots));
	return put_in_order(brood, slot_count, parent);
}

static cudaError_t run_parent(struct stream *stream, const struct operation *operation,
			      struct broods *broods)
{
	TRY(stream_build_tailored(stream, operation));
	/* Earlier work may be waiting for a thread that needs the lock. */
	TRY(stream_await_turn(stream));
	HOLD_LOCK(&stream->context->children_lock);
	TRY(stream_run_alone(stream, operation));
	TRY(stream_synchronize(stream));
	return take_brood(stream->context, operation->launch.program->kernel, broods);
}

static const void *registered_stub(struct module *module, const char *name)
{
	HOLD_LOCK(&module->lock);
	FOR_EACH (kernel, &module->kernels)
		if (strcmp(kernel->name, name) == 0)
			return kernel->handle.key;
	return NULL;
}

/* A kernel that the host never names may not have been registered. */
static cudaError_t find_child(struct module *module, uint32_t index, struct kernel **kernel)
{
	const struct kernel_signature *signature = &module->image.layout->kernels[index];
	const void *stub = registered_stub(module, signature->name);

	if (!stub && !kernel_register(module, signature->name, signature))
		return cudaErrorMemoryAllocation;
	return kernel_find(stub ? stub : signature, kernel);
}

static cudaError_t run_transfer(struct stream *stream, const struct child_launch *child)
{
	struct child_transfer transfer;
	struct operation operation;
	cudaError_t status;

	memcpy(&transfer, child + 1, sizeof transfer);
	if (!transfer.size)
		return cudaSuccess;

	const struct copy_request copy =
		copy_of_bytes(memory_pointer(transfer.destination), memory_pointer(transfer.source),
			      transfer.size, cudaMemcpyDeviceToDevice);
	const struct fill_operation fill = { .destination = copy.destination,
					     .extent = copy.extent,
					     .value = (uint8_t)transfer.source };

	status = child->kernel == CHILD_COPY ? copy_record(stream->context, copy, &operation)
					     : fill_record(stream->context, fill, &operation);
	if (status == cudaSuccess)
		return stream_run_alone(stream, &operation);
	log_problem("cannot do a kernel's copy or memset: %s", status_name(status));
	return status;
}

static cudaError_t run_child(struct stream *stream, struct module *module,
			     const struct child_launch *child, struct broods *broods)
{
	const struct launch_configuration configuration = {
		.grid = { child->grid[0], child->grid[1], child->grid[2] },
		.block = { child->block[0], child->block[1], child->block[2] },
		.dynamic_shared_bytes = child->dynamic_shared_bytes,
	};
	struct operation operation = { .kind = OPERATION_LAUNCH };
	struct kernel *kernel;
	cudaError_t status;

	if (is_transfer(child))
		return run_transfer(stream, child);
	TRY(find_child(module, child->kernel, &kernel));
	status = dispatch_prepare(stream->context, kernel, &configuration, &operation.launch);
	if (status != cudaSuccess) {
		log_problem("cannot launch kernel %s from a kernel: %s", kernel->name,
			    status_name(status));
		return status;
	}
	operation.launch.parameters = child + 1;
	return children_may_follow(&operation) ? run_parent(stream, &operation, broods)
					       : stream_run_alone(stream, &operation);
}

/* A parent has gone on as if its launches had worked, so a failure is sticky. */
cudaError_t children_run_family(struct stream *stream, const struct operation *operation)
{
	struct module *module = operation->launch.program->kernel->module;
	struct broods broods = { 0 };
	cudaError_t status = run_parent(stream, operation, &broods);

	while (broods.count) {
		struct brood *latest = &broods.items[broods.count - 1];

		if (status == cudaSuccess && latest->next < latest->count) {
			status = run_child(stream, module, latest->order[latest->next++], &broods);
		} else {
			free(latest->slots);
			free(latest->order);
			broods.count--;
		}
	}
	LIST_RELEASE(&broods);
	return status == cudaSuccess ? status : context_fail(stream->context, status);
}
