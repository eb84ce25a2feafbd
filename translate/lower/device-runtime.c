/*
 * The runtime functions that a kernel may call, in place of those in libcudadevrt.
 *
 * A launch from a kernel only adds a struct child_launch to a queue. The host runs the children
 * once their parent has ended, one at a time: see runtime/submit/children.c. That order suits every
 * stream and event, so those need no state.
 */
#include <stddef.h>
#include <string.h>

#include "translate/abi/services.h"
#include "translate/lower/builtin.h"
#include "translate/lower/compute.h"

/* The cudaError_t values that these functions give. */
enum {
	STATUS_SUCCESS = 0,
	STATUS_NO_MEMORY = 2,
	STATUS_BAD_CONFIGURATION = 9,
	STATUS_QUEUE_FULL = 69,
};

enum {
	TAIL_LAUNCH_STREAM = 3,
	CREATED_HANDLE = 16, /* none of the special streams */
	BLOCK_DEPTH_LIMIT = 64,
};

/* The arguments of cudaGetParameterBufferV2, with each dim3 as three. */
enum {
	ARGUMENT_KERNEL = 0,
	ARGUMENT_GRID = 1,
	ARGUMENT_BLOCK = 4,
	ARGUMENT_SHARED_BYTES = 7,
};

static struct value *word(struct lowering *lowering, uint32_t bits)
{
	return build_constant(lowering->builder, TYPE_U32, bits);
}

static struct address field(struct builder *builder, struct value *start, uint64_t offset)
{
	return address_after(builder, (struct address){ SPACE_GLOBAL, start }, offset);
}

static struct address service(struct builder *builder, uint64_t offset)
{
	return field(builder, build_special(builder, SPECIAL_SERVICES), offset);
}

/* Unless CONDITION holds, set the thread's error and go to EXIT. */
static void require(struct lowering *lowering, struct value *condition, uint32_t status,
		    struct block *exit)
{
	struct block *holds = block_create(lowering->kernel);
	struct block *fails = block_create(lowering->kernel);

	build_branch(lowering->builder, condition, holds, fails);
	start_block(lowering, fails);
	build_set(lowering->builder, lowering->last_error, word(lowering, status));
	build_jump(lowering->builder, exit);
	start_block(lowering, holds);
}

/* Whether VALUE is from 1 to LIMIT. */
static struct value *is_count(struct builder *builder, struct value *value, uint32_t limit)
{
	return build_with_constant(builder, DO(setp, lt), TYPE_U32,
				   build_with_constant(builder, DO(sub), TYPE_U32, value, 1),
				   limit);
}

static struct value *is_valid_shape(struct lowering *lowering, struct value *const *arguments)
{
	static const uint32_t limits[] = {
		INT32_MAX,	    UINT16_MAX,		UINT16_MAX,
		BLOCK_THREAD_LIMIT, BLOCK_THREAD_LIMIT, BLOCK_DEPTH_LIMIT
	};
	struct builder *builder = lowering->builder;
	struct value *const *block = arguments + ARGUMENT_BLOCK;
	struct value *threads =
		COMPUTE(builder, DO(mul, lo), TYPE_U32, block[2],
			COMPUTE(builder, DO(mul, lo), TYPE_U32, block[0], block[1]));
	struct value *is_valid = is_count(builder, threads, BLOCK_THREAD_LIMIT);

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		is_valid = COMPUTE(builder, DO(and), TYPE_PRED, is_valid,
				   is_count(builder, arguments[ARGUMENT_GRID + i], limits[i]));
	return is_valid;
}

struct child_kernel {
	struct value *index; /* as in struct child_launch */
	struct value *slots;
};

static struct child_kernel identify_kernel(struct lowering *lowering, struct value *pointer)
{
	const struct ptx_module *module = lowering->module;
	struct builder *builder = lowering->builder;
	struct child_kernel child = { word(lowering, CHILD_NOTHING), word(lowering, 1) };

	for (uint32_t i = 0; i < module->kernels.count; i++) {
		const struct symbol *kernel = module->kernels.items[i];

		if (!kernel->function.address_taken)
			continue;

		uint32_t slots = child_slots(module->layout.kernels[i].parameter_bytes);
		struct value *is_it = build_with_constant(builder, DO(setp, eq), TYPE_U64, pointer,
							  function_address(kernel));

		child.index =
			COMPUTE(builder, DO(selp), TYPE_U32, word(lowering, i), child.index, is_it);
		child.slots = COMPUTE(builder, DO(selp), TYPE_U32, word(lowering, slots),
				      child.slots, is_it);
	}
	return child;
}

static void store_field(struct builder *builder, struct value *start, uint64_t offset,
			struct value *value)
{
	build_store(builder, field(builder, start, offset), value);
}

/* Returns the address of a struct child_launch. If there is no room, it goes to EXIT instead. */
static struct value *reserve_child(struct lowering *lowering, struct child_kernel child,
				   struct block *exit)
{
	struct builder *builder = lowering->builder;
	struct value *slot =
		build_atomic(builder, DO(_atom, add), TYPE_U32,
			     service(builder, offsetof(struct device_services, child_counts.slots)),
			     child.slots);
	struct value *end = COMPUTE(builder, DO(add), TYPE_U32, slot, child.slots);

	require(lowering, is_count(builder, end, CHILD_SLOT_LIMIT), STATUS_QUEUE_FULL, exit);

	struct value *queue = build_load(
		builder, service(builder, offsetof(struct device_services, children)), TYPE_U64);
	struct value *offset = build_with_constant(builder, DO(mul, lo), TYPE_U32, slot,
						   sizeof(struct child_launch));
	struct value *launch =
		COMPUTE(builder, DO(add), TYPE_U64, queue, build_zero_resize(builder, offset, 64));

	store_field(builder, launch, offsetof(struct child_launch, kernel), child.index);
	store_field(builder, launch, offsetof(struct child_launch, turn), word(lowering, 0));
	return launch;
}

static void submit_child(struct lowering *lowering, struct value *launch, struct value *stream)
{
	struct builder *builder = lowering->builder;
	struct value *earlier =
		build_atomic(builder, DO(_atom, add), TYPE_U32,
			     service(builder, offsetof(struct device_services, child_counts.turns)),
			     word(lowering, 1));
	struct value *is_tail =
		build_with_constant(builder, DO(setp, eq), TYPE_U64, stream, TAIL_LAUNCH_STREAM);
	struct value *first_turn =
		COMPUTE(builder, DO(selp), TYPE_U32, word(lowering, CHILD_SLOT_LIMIT + 1),
			word(lowering, 1), is_tail);

	store_field(builder, launch, offsetof(struct child_launch, turn),
		    COMPUTE(builder, DO(add), TYPE_U32, first_turn, earlier));
}

static void store_shape(struct builder *builder, struct value *launch,
			struct value *const *arguments)
{
	store_field(builder, launch, offsetof(struct child_launch, dynamic_shared_bytes),
		    arguments[ARGUMENT_SHARED_BYTES]);
	for (size_t axis = 0; axis < 3; axis++) {
		uint64_t step = axis * sizeof(uint32_t);

		store_field(builder, launch, offsetof(struct child_launch, grid) + step,
			    arguments[ARGUMENT_GRID + axis]);
		store_field(builder, launch, offsetof(struct child_launch, block) + step,
			    arguments[ARGUMENT_BLOCK + axis]);
	}
}

static struct value *parameters_of(struct builder *builder, struct value *launch)
{
	return field(builder, launch, sizeof(struct child_launch)).value;
}

static struct value *lower_parameter_buffer(struct lowering *lowering,
					    struct value *const *arguments)
{
	struct builder *builder = lowering->builder;
	struct child_kernel child = identify_kernel(lowering, arguments[ARGUMENT_KERNEL]);
	struct ir_register *buffer = register_create(lowering->kernel, TYPE_U64);
	struct block *done = block_create(lowering->kernel);

	build_set(builder, buffer, build_constant(builder, TYPE_U64, 0));
	require(lowering, is_valid_shape(lowering, arguments), STATUS_BAD_CONFIGURATION, done);

	struct value *launch = reserve_child(lowering, child, done);

	store_shape(builder, launch, arguments);
	build_set(builder, buffer, parameters_of(builder, launch));
	continue_in(lowering, done);
	return build_get(builder, buffer);
}

/* The arguments are the parameter buffer and the stream. */
static struct value *lower_launch(struct lowering *lowering, struct value *const *arguments)
{
	submit_child(lowering,
		     build_with_constant(lowering->builder, DO(sub), TYPE_U64, arguments[0],
					 sizeof(struct child_launch)),
		     arguments[1]);
	return word(lowering, STATUS_SUCCESS);
}

/* The first three arguments are the fields of a struct child_transfer. */
static struct value *queue_transfer(struct lowering *lowering, enum child_task task,
				    struct value *const *arguments, struct value *stream)
{
	struct builder *builder = lowering->builder;
	struct child_kernel child = { word(lowering, task),
				      word(lowering, child_slots(sizeof(struct child_transfer))) };
	struct ir_register *status = register_create(lowering->kernel, TYPE_U32);
	struct block *done = block_create(lowering->kernel);

	build_set(builder, status, word(lowering, STATUS_QUEUE_FULL));

	struct value *launch = reserve_child(lowering, child, done);

	for (size_t i = 0; i < sizeof(struct child_transfer) / sizeof(uint64_t); i++)
		store_field(builder, parameters_of(builder, launch), i * sizeof(uint64_t),
			    build_zero_resize(builder, arguments[i], 64));
	submit_child(lowering, launch, stream);
	build_set(builder, status, word(lowering, STATUS_SUCCESS));
	continue_in(lowering, done);
	return build_get(builder, status);
}

static struct value *lower_copy(struct lowering *lowering, struct value *const *arguments)
{
	return queue_transfer(lowering, CHILD_COPY, arguments, arguments[4]);
}

static struct value *lower_fill(struct lowering *lowering, struct value *const *arguments)
{
	return queue_transfer(lowering, CHILD_FILL, arguments, arguments[3]);
}

/* A handle is the address of a word: see runtime/graph/graph-condition.h. */
static struct value *lower_condition(struct lowering *lowering, struct value *const *arguments)
{
	store_field(lowering->builder, arguments[0], 0, arguments[1]);
	return NULL;
}

static struct value *lower_handle_creation(struct lowering *lowering,
					   struct value *const *arguments)
{
	build_store(lowering->builder, (struct address){ SPACE_GENERIC, arguments[0] },
		    build_constant(lowering->builder, TYPE_U64, CREATED_HANDLE));
	return word(lowering, STATUS_SUCCESS);
}

/* For a call whose effect the order of the children already has. */
static struct value *lower_ordering(struct lowering *lowering, struct value *const *arguments)
{
	(void)arguments;
	return word(lowering, STATUS_SUCCESS);
}

static struct value *lower_error_peek(struct lowering *lowering, struct value *const *arguments)
{
	(void)arguments;
	return build_get(lowering->builder, lowering->last_error);
}

static struct value *lower_error_take(struct lowering *lowering, struct value *const *arguments)
{
	struct value *error = lower_error_peek(lowering, arguments);

	build_set(lowering->builder, lowering->last_error, word(lowering, STATUS_SUCCESS));
	return error;
}

static struct value *lower_allocation(struct lowering *lowering, struct value *const *arguments)
{
	struct builder *builder = lowering->builder;
	struct value *pointer = COMPUTE(builder, DO(_malloc), TYPE_U64, arguments[1],
					build_constant(builder, TYPE_U64, 1));
	struct value *failed = build_with_constant(builder, DO(setp, eq), TYPE_U64, pointer, 0);
	struct value *no_memory = word(lowering, STATUS_NO_MEMORY);

	build_store(builder, (struct address){ SPACE_GENERIC, arguments[0] }, pointer);
	build_set(builder, lowering->last_error,
		  COMPUTE(builder, DO(selp), TYPE_U32, no_memory,
			  build_get(builder, lowering->last_error), failed));
	return COMPUTE(builder, DO(selp), TYPE_U32, no_memory, word(lowering, STATUS_SUCCESS),
		       failed);
}

static struct value *lower_release(struct lowering *lowering, struct value *const *arguments)
{
	COMPUTE(lowering->builder, DO(_free), TYPE_U32, arguments[0]);
	return word(lowering, STATUS_SUCCESS);
}

static const struct builtin functions[] = {
	{ "EventCreateWithFlags", "u=lu", 0, lower_handle_creation },
	{ "EventDestroy", "u=l", 0, lower_ordering },
	{ "EventRecord", "u=ll", 0, lower_ordering },
	{ "EventRecord_ptsz", "u=ll", 0, lower_ordering },
	{ "EventRecordWithFlags", "u=llu", 0, lower_ordering },
	{ "EventRecordWithFlags_ptsz", "u=llu", 0, lower_ordering },
	{ "Free", "u=l", KERNEL_USES_HEAP, lower_release },
	{ "GetLastError", "u=", 0, lower_error_take },
	{ "GetParameterBufferV2", "l=l33u", KERNEL_LAUNCHES, lower_parameter_buffer },
	{ "GraphSetConditional", "v=lu", 0, lower_condition },
	{ "LaunchDeviceV2", "u=ll", KERNEL_LAUNCHES, lower_launch },
	{ "LaunchDeviceV2_ptsz", "u=ll", KERNEL_LAUNCHES, lower_launch },
	{ "Malloc", "u=ll", KERNEL_USES_HEAP, lower_allocation },
	{ "MemcpyAsync", "u=lllul", KERNEL_LAUNCHES, lower_copy },
	{ "MemcpyAsync_ptsz", "u=lllul", KERNEL_LAUNCHES, lower_copy },
	{ "MemsetAsync", "u=lull", KERNEL_LAUNCHES, lower_fill },
	{ "MemsetAsync_ptsz", "u=lull", KERNEL_LAUNCHES, lower_fill },
	{ "PeekAtLastError", "u=", 0, lower_error_peek },
	{ "StreamCreateWithFlags", "u=lu", 0, lower_handle_creation },
	{ "StreamDestroy", "u=l", 0, lower_ordering },
	{ "StreamWaitEvent", "u=llu", 0, lower_ordering },
	{ "StreamWaitEvent_ptsz", "u=llu", 0, lower_ordering },
};

const struct builtin *find_device_runtime_function(const char *name)
{
	/* Those of CUDA 12 and later, and those of CUDA 11. */
	static const char *const prefixes[] = { "__cudaCDP2", "cuda" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t length = strlen(prefixes[i]);

		if (!strncmp(name, prefixes[i], length))
			return find_builtin(functions, ARRAY_SIZE(functions), name + length);
	}
	return NULL;
}
