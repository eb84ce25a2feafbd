/*
 * Prepare a kernel for emit/interpreter.c: order its blocks, and give each value a slot.
 *
 *   before:  %a = GET r;  %b = add %a, 1;  SET r, %b;  %c = GET r;  STORE [%p], %c;
 *   after:   %b = add %a, 1;  STORE [%p], %b;       with %a and %b both in the slot of r
 *
 * Slots hold constants first, then what outlasts a block, then what does not. The last kind are
 * used again in each block. It takes a kernel that has registers, and is not in SSA form.
 */
#include <inttypes.h>

#include "translate/passes/passes.h"

struct value_facts {
	uint32_t last_use; /* a position, counted through the whole kernel */
	uint32_t next_set; /* of a GET's or a SET's register in its block, or UINT32_MAX */
	bool leaves_block;
	bool has_slot;
};

struct assignment {
	struct kernel *kernel;
	struct value_facts *facts; /* by the value's id */
	uint32_t *register_slots;  /* 0 until it has one */
	struct map constants;
};

/* Reverse postorder. The lanes at the earliest place run first, so they meet where paths do. */
static void order_by_flow(struct kernel *kernel)
{
	struct translation *translation = kernel->translation;
	uint32_t count = kernel->blocks.count;
	uint8_t *visits = NEW_ARRAY(translation, uint8_t, count);
	struct block **order = NEW_ARRAY(translation, struct block *, count);
	block_list path = { 0 };

	APPEND(translation, &path, kernel->blocks.items[0]);
	visits[0] = 1;
	while (path.count) {
		struct block *block = path.items[path.count - 1];
		uint32_t edge = visits[block->index]++ - 1u;

		if (edge == block->successor_count) {
			order[--count] = path.items[--path.count];
		} else if (!visits[block->successors[edge]->index]) {
			visits[block->successors[edge]->index] = 1;
			APPEND(translation, &path, block->successors[edge]);
		}
	}
	for (uint32_t i = 0; i < kernel->blocks.count; i++) {
		kernel->blocks.items[i] = order[i];
		order[i]->index = i;
	}
}

/* A register that each block sets before it reads it is not needed at all. */
static void forward_registers(struct kernel *kernel)
{
	struct value **sets =
		NEW_ARRAY(kernel->translation, struct value *, kernel->registers.count);
	bool *is_read = NEW_ARRAY(kernel->translation, bool, kernel->registers.count);

	FOR_EACH_VALUE (value, kernel) {
		if (value->op != OP_GET && value->op != OP_SET)
			continue;

		struct value *set = sets[value->reg->id];
		bool is_set_here = set && set->block == value->block;

		if (value->op == OP_SET && is_set_here)
			value_remove(set);
		if (value->op == OP_SET)
			sets[value->reg->id] = value;
		else if (is_set_here)
			value_replace(value, set->operands[0]);
		else
			is_read[value->reg->id] = true;
	}
	kernel_resolve_operands(kernel);
	FOR_EACH_VALUE (value, kernel)
		if (value->op == OP_SET && !is_read[value->reg->id])
			value_remove(value);
}

static struct value_facts *find_facts(struct kernel *kernel)
{
	struct value_facts *facts =
		NEW_ARRAY(kernel->translation, struct value_facts, kernel->value_count);
	const struct value **sets =
		NEW_ARRAY(kernel->translation, const struct value *, kernel->registers.count);
	uint32_t *set_positions = NEW_ARRAY(kernel->translation, uint32_t, kernel->registers.count);
	uint32_t position = kernel->value_count;

	FOR_EACH_BLOCK (block, kernel)
		for (const struct value *value = block->last; value; value = value->previous) {
			position--;
			for (uint32_t i = 0; i < value->operand_count; i++) {
				struct value_facts *used = &facts[value->operands[i]->id];

				used->last_use = MAX(used->last_use, position);
				used->leaves_block |= value->operands[i]->block != block;
			}
			if (value->op != OP_GET && value->op != OP_SET)
				continue;

			uint32_t id = value->reg->id;

			facts[value->id].next_set = sets[id] && sets[id]->block == block
							    ? set_positions[id]
							    : UINT32_MAX;
			if (value->op == OP_SET) {
				sets[id] = value;
				set_positions[id] = position;
			}
		}
	return facts;
}

static void give_slot(struct assignment *assignment, struct value *value, uint32_t slot)
{
	value->slot = slot;
	assignment->facts[value->id].has_slot = true;
}

static void assign_constant(struct assignment *assignment, struct value *constant)
{
	struct kernel *kernel = assignment->kernel;
	const char *key = translation_printf(kernel->translation, "%" PRIx64,
					     constant->bits & type_mask(constant->type));
	const struct value *equal = map_get_name(&assignment->constants, key);

	give_slot(assignment, constant, equal ? equal->slot : kernel->slots.constants.count);
	if (equal)
		return;
	translation_bind(kernel->translation, &assignment->constants, key, constant);
	APPEND(kernel->translation, &kernel->slots.constants, constant);
}

static void assign_constants(struct assignment *assignment)
{
	struct kernel *kernel = assignment->kernel;

	/* Slot 0 then stands for no slot, and is harmless to read. */
	APPEND(kernel->translation, &kernel->slots.constants, value_constant(kernel, TYPE_U64, 0));
	FOR_EACH_VALUE (value, kernel)
		for (uint32_t i = 0; i < value->operand_count; i++)
			if (is_constant(value->operands[i]))
				assign_constant(assignment, value->operands[i]);
	kernel->slots.count = kernel->slots.constants.count;
}

static uint32_t register_slot(struct assignment *assignment, const struct ir_register *reg)
{
	if (!assignment->register_slots[reg->id])
		assignment->register_slots[reg->id] = assignment->kernel->slots.count++;
	return assignment->register_slots[reg->id];
}

static bool has_elements(const struct value *value)
{
	return value->op == OP_LOAD && value->access.count > 1;
}

/* A GET that copies nothing, or a result that goes straight to where the next SET wants it. */
static const struct value *find_register_to_share(const struct assignment *assignment,
						  const struct value *value)
{
	const struct value_facts *facts = &assignment->facts[value->id];
	const struct value *next = value->next;

	if (facts->leaves_block || has_elements(value))
		return NULL;
	if (value->op == OP_GET)
		return facts->last_use < facts->next_set ? value : NULL;
	return next && next->op == OP_SET && next->operands[0] == value ? next : NULL;
}

static void assign_lasting(struct assignment *assignment, struct value *value)
{
	if (value->op == OP_SET || value->op == OP_GET)
		value->register_slot = register_slot(assignment, value->reg);
	if (value->op == OP_SET) {
		give_slot(assignment, value, value->register_slot);
		return;
	}

	const struct value *access = find_register_to_share(assignment, value);

	if (access)
		give_slot(assignment, value, register_slot(assignment, access->reg));
	else if (assignment->facts[value->id].leaves_block)
		give_slot(assignment, value, assignment->kernel->slots.count++);
}

static void assign_passing(struct assignment *assignment, struct block *block)
{
	struct slots *slots = &assignment->kernel->slots;
	uint32_t next = slots->first_passing;

	FOR_EACH_INSTRUCTION (value, block) {
		if (assignment->facts[value->id].has_slot)
			continue;
		value->slot = next;
		next += has_elements(value) ? value->access.count : 1;
	}
	slots->count = MAX(slots->count, next);
}

void assign_slots(struct kernel *kernel)
{
	link_blocks(kernel);
	order_by_flow(kernel);
	forward_registers(kernel);
	remove_dead_code(kernel);

	struct assignment assignment = {
		.kernel = kernel,
		.facts = find_facts(kernel),
		.register_slots = NEW_ARRAY(kernel->translation, uint32_t, kernel->registers.count),
	};

	assign_constants(&assignment);
	for (enum special special = 0; special < SPECIAL_COUNT; special++)
		if (kernel->specials[special])
			kernel->specials[special]->slot = kernel->slots.count++;
	FOR_EACH_VALUE (value, kernel)
		assign_lasting(&assignment, value);
	kernel->slots.first_passing = kernel->slots.count;
	FOR_EACH_BLOCK (block, kernel)
		assign_passing(&assignment, block);
}
