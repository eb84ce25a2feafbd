#include "translate/ir.h"

/* Above any real kernel. It stops calls from multiplying without end as they are inlined. */
enum {
	VALUE_LIMIT = 4 << 20
};

#define OPCODE_ROW(id, effect) { #id, EFFECT_##effect },
static const struct {
	const char *name;
	enum effect effect;
} opcode_facts[OPCODE_COUNT] = { FOR_EACH_OPCODE(OPCODE_ROW) };

#define SPECIAL_ROW(id, name, type, extent, limit) { name, TYPE_##type, EXTENT_##extent, limit },
const struct special_facts special_facts[SPECIAL_COUNT] = { FOR_EACH_SPECIAL(SPECIAL_ROW) };

enum effect value_effect(const struct value *value)
{
	return opcode_facts[value->op].effect;
}

const char *opcode_name(enum opcode op)
{
	return opcode_facts[op].name;
}

struct block *block_create(struct kernel *kernel)
{
	struct block *block = NEW(kernel->translation, struct block);

	block->index = kernel->blocks.count;
	APPEND(kernel->translation, &kernel->blocks, block);
	return block;
}

struct block *block_cut(struct kernel *kernel, struct block *block, struct value *value)
{
	struct block *rest = block_create(kernel);

	rest->successors[0] = block->successors[0];
	rest->successors[1] = block->successors[1];
	rest->successor_count = block->successor_count;
	rest->first = value;
	rest->last = block->last;
	block->last = value->previous;
	*(value->previous ? &value->previous->next : &block->first) = NULL;
	value->previous = NULL;
	value->block = rest;
	block->successors[0] = rest;
	block->successor_count = 1;
	return rest;
}

struct block *block_split(struct kernel *kernel, struct value *value)
{
	struct block *block = value->block;
	struct block *rest = block_cut(kernel, block, value);
	struct value *jump = value_create(kernel, OP_JUMP, TYPE_NONE, 0);

	rest->loop = block->loop;
	FOR_EACH_INSTRUCTION (moved, rest)
		moved->block = rest;

	jump->line = value->line;
	value_insert(jump, block, NULL);
	return rest;
}

void block_redirect(struct block *block, const struct block *from, struct block *to)
{
	for (uint32_t i = 0; i < block->successor_count; i++)
		if (block->successors[i] == from)
			block->successors[i] = to;
}

struct ir_register *register_create(struct kernel *kernel, enum type type)
{
	struct ir_register *reg = NEW(kernel->translation, struct ir_register);

	reg->type = type;
	reg->id = kernel->registers.count;
	APPEND(kernel->translation, &kernel->registers, reg);
	return reg;
}

struct value *value_create(struct kernel *kernel, enum opcode op, enum type type,
			   uint32_t operand_count)
{
	if (kernel->value_count == VALUE_LIMIT)
		fail_at(kernel->translation, 0,
			"too large: more than %d values with its calls inlined", VALUE_LIMIT);

	struct value *value = translation_allocate(kernel->translation, 1,
						   sizeof *value + operand_count * sizeof value);

	value->op = op;
	value->type = type;
	value->id = kernel->value_count++;
	value->operands = (struct value **)(value + 1);
	value->operand_count = operand_count;
	return value;
}

struct value *value_constant(struct kernel *kernel, enum type type, uint64_t bits)
{
	struct value *constant = value_create(kernel, OP_CONSTANT, type, 0);

	constant->bits = bits & type_mask(type);
	return constant;
}

struct value *value_special(struct kernel *kernel, enum special special)
{
	if (!kernel->specials[special]) {
		kernel->specials[special] =
			value_create(kernel, OP_SPECIAL, special_facts[special].type, 0);
		kernel->specials[special]->special = special;
	}
	return kernel->specials[special];
}

void value_insert(struct value *value, struct block *block, struct value *before)
{
	value->block = block;
	value->next = before;
	value->previous = before ? before->previous : block->last;
	*(value->previous ? &value->previous->next : &block->first) = value;
	*(before ? &before->previous : &block->last) = value;
}

void value_remove(struct value *value)
{
	*(value->previous ? &value->previous->next : &value->block->first) = value->next;
	*(value->next ? &value->next->previous : &value->block->last) = value->previous;
}

void value_replace(struct value *value, struct value *replacement)
{
	value_remove(value);
	value->replacement = replacement;
}

/* The end of a chain of replacements. The chain is shortened on the way. */
static struct value *resolve(struct value *value)
{
	while (value->replacement) {
		if (value->replacement->replacement)
			value->replacement = value->replacement->replacement;
		value = value->replacement;
	}
	return value;
}

void value_resolve_operands(struct value *value)
{
	for (uint32_t i = 0; i < value->operand_count; i++)
		value->operands[i] = resolve(value->operands[i]);
}

void kernel_resolve_operands(struct kernel *kernel)
{
	FOR_EACH_VALUE (value, kernel)
		value_resolve_operands(value);
}

/* Predecessors are in the order of the blocks. */
uint32_t predecessor_index(const struct block *block, const struct block *predecessor)
{
	uint32_t low = 0;
	uint32_t high = block->predecessors.count;

	while (high - low > 1) {
		uint32_t middle = (low + high) / 2;

		if (block->predecessors.items[middle]->index <= predecessor->index)
			low = middle;
		else
			high = middle;
	}
	return low;
}
