/* Where variables lie, and the addresses that instructions name. */
#include <string.h>

#include "translate/lower/lower.h"

enum {
	SHARED_LIMIT = 1 << 20,
	LOCAL_LIMIT = 512 << 10, /* CUDA's own */
	LOCAL_ALIGNMENT_LIMIT = 64 << 10,
	LEAST_ALIGNMENT = 16,
};

static uint32_t shared_offset(struct lowering *lowering, const struct symbol *symbol)
{
	struct kernel *kernel = lowering->kernel;

	translation_spend(lowering->translation, lowering->shared_variables.count);
	FOR_EACH (placed, &lowering->shared_variables)
		if (placed.symbol == symbol)
			return placed.offset;

	uint32_t offset = (uint32_t)align_up(kernel->shared_bytes, symbol->variable.alignment);

	if (offset + symbol->variable.size > SHARED_LIMIT)
		fail_statement(lowering, "the kernel has more than 1 MiB of shared memory");
	lowering->static_shared_alignment =
		MAX(lowering->static_shared_alignment, symbol->variable.alignment);
	kernel->shared_bytes = offset + (uint32_t)symbol->variable.size;
	APPEND(lowering->translation, &lowering->shared_variables,
	       (struct shared_variable){ symbol, offset });
	return offset;
}

struct value *reserved_shared_address(struct lowering *lowering, uint32_t offset)
{
	static const struct symbol reserved = { .variable = { .alignment = LEAST_ALIGNMENT,
							      .size = RESERVED_SHARED_BYTES } };

	return build_constant(lowering->builder, TYPE_U32,
			      shared_offset(lowering, &reserved) + offset);
}

/* It must really hold: compilers turn an addition to an aligned address into an "or". */
void require_local_alignment(struct lowering *lowering, uint32_t line, uint64_t alignment)
{
	struct kernel *kernel = lowering->kernel;

	if (alignment > LOCAL_ALIGNMENT_LIMIT)
		fail_at(lowering->translation, line,
			"local memory with an alignment of more than 64 KiB is not supported");
	kernel->local_alignment = MAX(kernel->local_alignment, (uint32_t)alignment);
}

uint32_t extend_frame(struct lowering *lowering, struct instance *instance,
		      const struct symbol *symbol)
{
	uint64_t offset = align_up(instance->frame_end, MAX(symbol->variable.alignment, 4));
	uint64_t end = align_up(offset + symbol->variable.size, 4);

	require_local_alignment(lowering, symbol->line, symbol->variable.alignment);
	if (end > LOCAL_LIMIT)
		fail_at(lowering->translation, symbol->line,
			"more than 512 KiB of local memory for each thread");
	instance->frame_end = (uint32_t)end;
	lowering->kernel->local_bytes = MAX(lowering->kernel->local_bytes, instance->frame_end);
	return (uint32_t)offset;
}

void place_in_frame(struct lowering *lowering, struct instance *instance,
		    const struct symbol *symbol)
{
	struct slot *slot = symbol_slot(instance, symbol);

	slot->in_frame = true;
	slot->frame_offset = extend_frame(lowering, instance, symbol);
}

/* Only a generic address can show that the block form's shared memory is less aligned. */
static void align_shared_window(struct lowering *lowering)
{
	struct kernel *kernel = lowering->kernel;
	uint32_t alignment =
		MAX(lowering->static_shared_alignment, lowering->dynamic_shared_alignment);

	if (is_thread_form(kernel) || !kernel->specials[SPECIAL_SHARED_WINDOW] ||
	    alignment <= LAUNCH_SHARED_ALIGNMENT)
		return;
	if (alignment > LAUNCH_WIDE_SHARED_ALIGNMENT)
		fail_at(lowering->translation, 0,
			"shared memory with an alignment of more than 4 KiB is not supported");
	kernel->flags |= KERNEL_ALIGNS_SHARED;
}

void finish_memory_layout(struct lowering *lowering)
{
	struct kernel *kernel = lowering->kernel;

	align_shared_window(lowering);
	if (lowering->dynamic_shared_alignment)
		kernel->shared_bytes = (uint32_t)align_up(kernel->shared_bytes,
							  lowering->dynamic_shared_alignment);
	lowering->dynamic_shared_offset->bits = kernel->shared_bytes;
	lowering->local_bytes->bits = kernel->local_bytes;
	/* The block form moves each frame up to such an alignment: see passes/block-memory.c. */
	if (kernel->local_alignment > LAUNCH_VECTOR_ALIGNMENT && !is_thread_form(kernel))
		kernel->local_bytes += kernel->local_alignment;
}

static struct value *array_start(struct lowering *lowering, enum space space, enum type type,
				 uint64_t offset)
{
	struct value *start = build_constant(lowering->builder, type, offset);

	start->array = array_name(space, offset);
	return start;
}

static struct address constant_address(struct lowering *lowering, enum space space, uint64_t offset)
{
	return (struct address){ space, array_start(lowering, space, TYPE_U32, offset) };
}

struct address frame_address(struct lowering *lowering, uint32_t offset)
{
	struct builder *builder = lowering->builder;

	if (!lowering->instance->subroutine)
		return constant_address(lowering, SPACE_LOCAL, offset);
	return (struct address){
		SPACE_LOCAL, build_with_constant(builder, DO(add), TYPE_U32,
						 build_get(builder, lowering->stack.frame), offset)
	};
}

struct address symbol_address(struct lowering *lowering, const struct symbol *symbol)
{
	const struct variable *variable = &symbol->variable;
	struct builder *builder = lowering->builder;

	if (variable->space == SPACE_SHARED && !symbol->is_defined && !variable->size) {
		lowering->dynamic_shared_alignment = MAX(lowering->dynamic_shared_alignment,
							 MAX(variable->alignment, LEAST_ALIGNMENT));
		lowering->dynamic_shared_offset->array = array_name(SPACE_SHARED, SHARED_LIMIT);
		return (struct address){ SPACE_SHARED, lowering->dynamic_shared_offset };
	}
	/* Even one that is only declared: it has no first value to miss. */
	if (variable->space == SPACE_SHARED)
		return constant_address(lowering, SPACE_SHARED, shared_offset(lowering, symbol));
	if (!symbol->is_defined)
		fail_statement(lowering, "%s is not defined in this module", symbol->name);
	if (symbol->in_module && variable->space == SPACE_LOCAL)
		return constant_address(lowering, SPACE_LOCAL,
					lowering->module_slots[symbol->index].frame_offset);
	if (symbol->in_module)
		return (struct address){
			SPACE_GLOBAL,
			COMPUTE(builder, DO(add), TYPE_U64, build_special(builder, SPECIAL_DATA),
				array_start(lowering, SPACE_GLOBAL, TYPE_U64, variable->offset))
		};

	struct slot *slot = symbol_slot(lowering->instance, symbol);

	if (slot->in_frame)
		return frame_address(lowering, slot->frame_offset);
	if (is_unsized_parameter(symbol) && !is_kernel_parameter(lowering, symbol))
		return (struct address){
			SPACE_LOCAL, build_get(builder, slot_register(lowering, slot, TYPE_U32))
		};
	if (is_kernel_parameter(lowering, symbol))
		return constant_address(lowering, SPACE_PARAM, variable->offset);
	fail_statement(lowering, "the address of %s cannot be taken", symbol->name);
}

struct value *space_window(struct lowering *lowering, enum space space)
{
	if (space >= SPACE_SHARED && space <= SPACE_PARAM)
		return build_special(lowering->builder, window_of(space));
	return build_constant(lowering->builder, TYPE_U64, 0);
}

struct value *generic_address(struct lowering *lowering, struct address address)
{
	struct builder *builder = lowering->builder;

	/* An offset just before a space, such as shared - 1, must come back when it is undone. */
	return COMPUTE(builder, DO(add), TYPE_U64, space_window(lowering, address.space),
		       build_resize(builder, address.value,
				    type_signed(type_bits(address.value->type)), 64));
}

/* Only constant memory has addresses of 32 bits, and all of it lies in the data segment. */
static struct value *widen_constant_address(struct builder *builder, struct value *low)
{
	struct value *segment = build_special(builder, SPECIAL_DATA);
	struct value *offset =
		COMPUTE(builder, DO(sub), TYPE_U32, low, build_zero_resize(builder, segment, 32));

	return COMPUTE(builder, DO(add), TYPE_U64, segment, build_zero_resize(builder, offset, 64));
}

enum space space_of_operand(struct lowering *lowering, const struct operand *inside,
			    enum space space)
{
	const struct symbol *symbol = operand_symbol(lowering, inside);

	if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->variable.space != SPACE_REG)
		return symbol_address(lowering, symbol).space;
	if (space == SPACE_PARAM && lowering->instance->has_parameters_in_frame &&
	    !strstr(lowering->statement->opcode, "::entry"))
		return SPACE_LOCAL;
	return space;
}

struct address read_address(struct lowering *lowering, const struct operand *operand,
			    enum space space)
{
	if ((operand->kind != OPERAND_ADDRESS && operand->kind != OPERAND_ELEMENT) ||
	    operand->items.count != 1)
		fail_statement(lowering, "expected an address in brackets");

	const struct operand *inside =
		operand->kind == OPERAND_ELEMENT ? operand : &operand->items.items[0];
	struct value *value = read_natural(lowering, inside);

	if (value->type == TYPE_PRED)
		fail_statement(lowering, "a predicate is not an address");
	space = space_of_operand(lowering, inside, space);

	uint32_t bits = space == SPACE_GENERIC || space == SPACE_GLOBAL ? 64 : 32;

	if (bits == 64 && type_bits(value->type) < 64) {
		if (!strstr(lowering->statement->opcode, ".const"))
			fail_statement(lowering, "only addresses of 64 bits are supported");
		value = widen_constant_address(lowering->builder,
					       build_zero_resize(lowering->builder, value, 32));
	}
	return (struct address){ space, build_zero_resize(lowering->builder, value, bits) };
}
