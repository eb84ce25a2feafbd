/*
 * A thread's stack, in its local memory. The frames of subroutines grow from one end, what alloca
 * gives from the other, and the thread faults before they meet:
 *
 *   the kernel's frame | subroutines' frames -->   free   <-- alloca |
 *                                                            ^ top     ^ end
 */
#include "translate/lower/lower.h"

enum {
	/* Twice this for each of 1024 threads is still an offset of 31 bits. */
	TOTAL_LIMIT = 1008 << 10,
	LEAST_ALIGNMENT = 16,
	DEFAULT_ALIGNMENT = 8, /* of alloca */
};

void start_stack(struct lowering *lowering)
{
	struct kernel *kernel = lowering->kernel;
	struct stack *stack = &lowering->stack;

	*stack = (struct stack){ .frame = register_create(kernel, TYPE_U32),
				 .top = register_create(kernel, TYPE_U32),
				 .end = value_constant(kernel, TYPE_U32, 0),
				 .largest_frame = value_constant(kernel, TYPE_U32, 0) };
	build_set(lowering->builder, stack->frame, build_constant(lowering->builder, TYPE_U32, 0));
	build_set(lowering->builder, stack->top, stack->end);
}

static void fault_if(struct lowering *lowering, struct value *overflows)
{
	struct block *overflow = block_create(lowering->kernel);
	struct block *fits = block_create(lowering->kernel);

	build_branch(lowering->builder, overflows, overflow, fits);
	start_block(lowering, overflow);
	build_fault(lowering, FAULT_STACK_OVERFLOW);
	continue_in(lowering, fits);
}

static struct value *past_running_frame(struct lowering *lowering, struct value *bytes)
{
	struct builder *builder = lowering->builder;

	if (!lowering->instance->subroutine)
		return bytes;
	return COMPUTE(builder, DO(add), TYPE_U32, build_get(builder, lowering->stack.frame),
		       bytes);
}

struct value *next_frame(struct lowering *lowering, struct value *step)
{
	struct builder *builder = lowering->builder;
	struct stack *stack = &lowering->stack;
	struct value *frame = past_running_frame(lowering, step);
	struct value *frame_end = COMPUTE(builder, DO(add), TYPE_U32, frame, stack->largest_frame);

	APPEND(lowering->translation, &stack->steps, step);
	stack->grows |= lowering->instance->subroutine != NULL;
	fault_if(lowering, COMPUTE(builder, DO(setp, gt), TYPE_U32, frame_end,
				   build_get(builder, stack->top)));
	return frame;
}

static enum type take_address_type(struct lowering *lowering)
{
	enum type type = take_type(lowering);

	if (type != TYPE_U32 && type != TYPE_U64)
		fail_unsupported(lowering);
	return type;
}

static uint64_t read_alignment(struct lowering *lowering)
{
	if (lowering->statement->operands.count < 3)
		return DEFAULT_ALIGNMENT;

	const struct operand *alignment = operand_at(lowering, 2);

	if (alignment->kind != OPERAND_INTEGER || __builtin_popcountll(alignment->bits) > 1)
		fail_statement(lowering, "an alignment must be a constant power of two");
	return MAX(alignment->bits, DEFAULT_ALIGNMENT);
}

/* alloca address, size [, alignment] */
void lower_allocate(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct stack *stack = &lowering->stack;
	enum type type = take_address_type(lowering);

	expect_operands(lowering, 2, 3);

	uint64_t alignment = read_alignment(lowering);
	struct value *size = build_with_constant(builder, DO(min), type, read_at(lowering, 1, type),
						 TOTAL_LIMIT + 1);
	struct value *top = COMPUTE(builder, DO(sub), TYPE_U32, build_get(builder, stack->top),
				    build_zero_resize(builder, size, 32));

	require_local_alignment(lowering, lowering->statement->line, alignment);
	top = build_with_constant(builder, DO(and), TYPE_U32, top, -alignment);
	fault_if(lowering, COMPUTE(builder, DO(setp, lt), TYPE_S32, top,
				   past_running_frame(lowering, stack->largest_frame)));
	build_set(builder, stack->top, top);
	write_result(lowering, type, build_zero_resize(builder, top, type_bits(type)));
	stack->grows = true;
}

void lower_stack_save(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	enum type type = take_address_type(lowering);

	expect_operands(lowering, 1, 1);
	write_result(lowering, type,
		     build_zero_resize(builder, build_get(builder, lowering->stack.top),
				       type_bits(type)));
}

/* Even a wrong operand must not lead into another thread's memory. */
void lower_stack_restore(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	enum type type = take_address_type(lowering);

	expect_operands(lowering, 1, 1);

	struct value *top = build_zero_resize(builder, read_at(lowering, 0, type), 32);

	write_register(lowering, lowering->stack.top,
		       COMPUTE(builder, DO(min), TYPE_U32, top, lowering->stack.end));
}

void finish_stack(struct lowering *lowering)
{
	struct kernel *kernel = lowering->kernel;
	struct stack *stack = &lowering->stack;
	uint32_t alignment = MAX(kernel->local_alignment, LEAST_ALIGNMENT);

	/* So far its local memory is the largest single frame. */
	uint32_t largest = (uint32_t)align_up(kernel->local_bytes, alignment);
	uint32_t total = lowering->subroutines.count ? 2 * largest : largest;

	FOR_EACH (step, &stack->steps)
		step->bits = align_up(step->bits, alignment);
	if (stack->grows) {
		kernel->flags |= KERNEL_USES_STACK;
		total += kernel->strategy.stack_bytes;
	}
	kernel->local_bytes = MIN(total, TOTAL_LIMIT - alignment) / alignment * alignment;
	stack->largest_frame->bits = largest;
	stack->end->bits = kernel->local_bytes;
}
