/* Reading and writing an instruction's operands. */
#include <string.h>

#include "translate/lower/compute.h"
#include "translate/ptx/parse.h"

void expect_operands(struct lowering *lowering, uint32_t least, uint32_t most)
{
	uint32_t count = lowering->statement->operands.count;

	if (count < least || count > most)
		fail_statement(lowering, "too %s operands", count < least ? "few" : "many");
}

const struct operand *operand_at(struct lowering *lowering, uint32_t index)
{
	expect_operands(lowering, index + 1, UINT32_MAX);
	return &lowering->statement->operands.items[index];
}

const struct operand *operand_elements(struct lowering *lowering, const struct operand *operand,
				       uint32_t count)
{
	if (operand->kind == OPERAND_VECTOR && operand->items.count == count)
		return operand->items.items;
	if (operand->kind == OPERAND_VECTOR || count != 1)
		fail_statement(lowering, "expected a vector of %u", count);
	return operand;
}

const struct symbol *operand_symbol(struct lowering *lowering, const struct operand *operand)
{
	uint32_t element;

	if (operand->kind != OPERAND_NAME && operand->kind != OPERAND_ELEMENT)
		return NULL;
	return find_symbol(lowering->module, lowering->statement, operand->name, &element);
}

const struct symbol *operand_register(struct lowering *lowering, const struct operand *operand)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	return is_variable_in(symbol, SPACE_REG) ? symbol : NULL;
}

struct slot *symbol_slot(struct instance *instance, const struct symbol *symbol)
{
	return &instance->slots[symbol->index];
}

struct ir_register *slot_register(struct lowering *lowering, struct slot *slot, enum type type)
{
	if (!slot->reg)
		slot->reg = register_create(lowering->kernel, type);
	return slot->reg;
}

/* NULL if the operand is not a register. */
static struct ir_register *find_register(struct lowering *lowering, const struct operand *operand)
{
	if (operand->kind != OPERAND_NAME)
		return NULL;

	uint32_t place;
	const struct symbol *symbol =
		find_symbol(lowering->module, lowering->statement, operand->name, &place);

	if (!is_variable_in(symbol, SPACE_REG))
		return NULL;

	struct slot *slots = symbol->in_module ? lowering->module_slots : lowering->instance->slots;
	struct ir_register *reg =
		slot_register(lowering, &slots[symbol->index + place], symbol->variable.type);

	reg->is_in_module = symbol->in_module;
	return reg;
}

static _Noreturn void fail_operand(struct lowering *lowering, const struct operand *operand,
				   const char *cause)
{
	fail_statement(lowering, "%.200s %s", operand->name ? operand->name : "an operand", cause);
}

/* A name that is no register: an address, or a special register. */
static struct value *read_other_name(struct lowering *lowering, const struct operand *operand)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	if (symbol && symbol->kind == SYMBOL_FUNCTION)
		return build_constant(lowering->builder, TYPE_U64, function_address(symbol));
	if (symbol && symbol->kind == SYMBOL_VARIABLE)
		return symbol_address(lowering, symbol).value;

	struct value *special = symbol ? NULL : read_special_register(lowering, operand->name);

	if (!special)
		fail_operand(lowering, operand, "is not declared, or is not supported");
	return special;
}

/* As ptxas has it, an index counts scalars even in an array of vectors, and wraps at 32 bits. */
static struct value *read_element_address(struct lowering *lowering, const struct operand *operand)
{
	struct builder *builder = lowering->builder;
	const struct symbol *array = operand_symbol(lowering, operand);

	if (!array || array->kind != SYMBOL_VARIABLE || !array->variable.is_array)
		fail_operand(lowering, operand, "is not an array");

	struct value *start = symbol_address(lowering, array).value;
	struct value *index = read_natural(lowering, &operand->items.items[0]);
	uint32_t bits = type_bits(start->type);

	if (index->type == TYPE_PRED)
		fail_operand(lowering, operand, "has a predicate as its index");

	struct value *offset = build_with_constant(builder, DO(mul, lo), TYPE_U32,
						   build_zero_resize(builder, index, 32),
						   type_bytes(array->variable.type));

	return COMPUTE(builder, DO(add), type_unsigned(bits), start,
		       build_zero_resize(builder, offset, bits));
}

struct value *read_natural(struct lowering *lowering, const struct operand *operand)
{
	if (operand->kind == OPERAND_ELEMENT && !operand->negated)
		return read_element_address(lowering, operand);
	if (operand->kind != OPERAND_NAME)
		return read_operand(lowering, operand, TYPE_U64);

	struct builder *builder = lowering->builder;
	struct ir_register *reg = find_register(lowering, operand);
	struct value *value = reg ? build_get(builder, reg) : read_other_name(lowering, operand);

	if (operand->negated && value->type != TYPE_PRED)
		fail_operand(lowering, operand, "cannot be negated here");
	if (operand->negated)
		value = COMPUTE(builder, DO(not ), TYPE_PRED, value);
	if (operand->bits)
		value = build_with_constant(builder, DO(add), type_unsigned(type_bits(value->type)),
					    value, operand->bits);
	return value;
}

struct value *read_operand(struct lowering *lowering, const struct operand *operand, enum type type)
{
	uint64_t bits;

	if (operand->kind != OPERAND_NAME &&
	    (operand->kind != OPERAND_ELEMENT || operand->negated)) {
		if (!constant_bits(operand, type, &bits))
			fail_operand(lowering, operand, "has the wrong type");
		return build_constant(lowering->builder, type, bits);
	}

	struct value *value = read_natural(lowering, operand);
	bool too_narrow =
		type_bits(value->type) < type_bits(type) && find_register(lowering, operand);

	if (too_narrow || (value->type == TYPE_PRED) != (type == TYPE_PRED))
		fail_operand(lowering, operand, "has the wrong type");
	return type == TYPE_PRED ? value
				 : build_zero_resize(lowering->builder, value, type_bits(type));
}

struct value *read_at(struct lowering *lowering, uint32_t index, enum type type)
{
	return read_operand(lowering, operand_at(lowering, index), type);
}

void write_register(struct lowering *lowering, struct ir_register *reg, struct value *value)
{
	struct builder *builder = lowering->builder;

	if (lowering->guard)
		value = COMPUTE(builder, DO(selp), reg->type, value, build_get(builder, reg),
				lowering->guard);
	build_set(builder, reg, value);
}

void write_operand(struct lowering *lowering, const struct operand *operand, enum type type,
		   struct value *value)
{
	if (operand->kind == OPERAND_NAME && !strcmp(operand->name, "_"))
		return;

	struct ir_register *reg = find_register(lowering, operand);

	if (!reg || operand->negated || operand->bits)
		fail_operand(lowering, operand, "is not a declared register");
	if (type_bits(reg->type) < type_bits(type) ||
	    (reg->type == TYPE_PRED) != (type == TYPE_PRED))
		fail_operand(lowering, operand, "has the wrong type");
	write_register(lowering, reg,
		       build_resize(lowering->builder, value, type, type_bits(reg->type)));
}

void write_result(struct lowering *lowering, enum type type, struct value *value)
{
	write_operand(lowering, operand_at(lowering, 0), type, value);
}

const struct operand *write_paired_predicate(struct lowering *lowering, struct value *predicate)
{
	const struct operand *result = operand_at(lowering, 0);

	if (result->kind != OPERAND_PAIR)
		return result;
	write_operand(lowering, &result->items.items[1], TYPE_PRED, predicate);
	return &result->items.items[0];
}
