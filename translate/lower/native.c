/*
 * On NVIDIA's OpenCL, floating-point instructions stay what they were, as inline PTX. That keeps
 * the hardware's approximate functions, directed rounding and .ftz at one instruction each. Only
 * what operations.def accepts and every GPU has comes this way, so the text is never just the
 * input's.
 */
#include "translate/lower/matrix.h"

static bool is_plain_type(enum type type)
{
	return type_is_float(type) || (type_is_integer(type) && type_bits(type) >= 32);
}

static bool has_only_old_modifiers(struct mnemonic mnemonic)
{
	while (mnemonic_take(&mnemonic, "rn|rz|rm|rp|rni|rzi|rmi|rpi|approx|full|ftz|sat"))
		continue;
	return mnemonic.modifier_count == 0;
}

/* How many operands it reads, or 0 if it is not to stay as it is. */
static uint32_t native_operand_count(const struct mnemonic *mnemonic)
{
	enum type type = mnemonic->types[0];
	enum type source = mnemonic->types[1];
	enum operation_id id = operation_named(mnemonic->name);
	struct operation_choice choice;

	if (!has_only_old_modifiers(*mnemonic))
		return 0;
	if (id == OPERATION_cvt)
		return mnemonic->type_count == 2 && is_plain_type(type) && type_is_float(source) &&
		       (mnemonic_find(mnemonic, "rni|rzi|rmi|rpi") ||
			choose_row(id, mnemonic, &choice));
	if (id == OPERATION_rcp && mnemonic_find(mnemonic, "rn|rz|rm|rp"))
		return type_is_float(type);
	if (!type_is_float(type) ||
	    !is_one_of(mnemonic->name,
		       "add|sub|mul|fma|div|rcp|sqrt|rsqrt|ex2|lg2|sin|cos|min|max") ||
	    !choose_row(id, mnemonic, &choice))
		return 0;
	return operation_operand_count(choice.operation);
}

bool lower_natively(struct lowering *lowering)
{
	struct mnemonic *mnemonic = &lowering->mnemonic;
	uint32_t count = native_operand_count(mnemonic);
	enum type source = mnemonic->types[mnemonic->type_count == 2];
	struct value *operands[OPERATION_OPERANDS + 1] = { NULL };

	if (!count || lowering->statement->operands.count != count + 1)
		return false;
	for (uint32_t i = 0; i < count; i++)
		operands[i] = read_at(lowering, i + 1, source);

	struct value *value = build(lowering->builder, OP_NATIVE, mnemonic->types[0], operands);

	value->ptx = lowering->statement->opcode;
	value->source_type = source;
	write_result(lowering, value->type, value);
	mnemonic->modifier_count = 0;
	mnemonic->type_count = 0;
	return true;
}

static uint32_t register_count(const struct operand *operand)
{
	return operand->kind == OPERAND_VECTOR ? operand->items.count : 1;
}

/* Such as "mma... {%0, %1}, {%2}, {%3}, {%4, %5}". */
static const char *product_text(struct lowering *lowering)
{
	const char *text = lowering->statement->opcode;
	uint32_t place = 0;

	for (uint32_t i = 0; i < lowering->statement->operands.count; i++) {
		text = translation_printf(lowering->translation, "%s%s {%%%u", text, i ? "," : "",
					  place++);
		for (uint32_t j = 1; j < register_count(operand_at(lowering, i)); j++)
			text = translation_printf(lowering->translation, "%s, %%%u", text, place++);
		text = translation_printf(lowering->translation, "%s}", text);
	}
	return text;
}

void lower_product_natively(struct lowering *lowering, enum type type)
{
	struct value *inputs[4 * FRAGMENT_LIMIT + 1] = { NULL };
	uint32_t input_count = 0;

	for (uint32_t i = 1; i < lowering->statement->operands.count; i++) {
		uint32_t count = register_count(operand_at(lowering, i));
		const struct operand *registers =
			operand_elements(lowering, operand_at(lowering, i), count);

		for (uint32_t j = 0; j < count; j++)
			inputs[input_count++] = read_operand(lowering, &registers[j], type);
	}

	struct value *product = build(lowering->builder, OP_MATRIX, type, inputs);
	uint32_t result_count = register_count(operand_at(lowering, 0));
	const struct operand *results =
		operand_elements(lowering, operand_at(lowering, 0), result_count);

	product->ptx = product_text(lowering);
	product->bits = result_count;
	for (uint32_t i = 0; i < result_count; i++) {
		struct value *element =
			build(lowering->builder, OP_ELEMENT, type, OPERANDS(product));

		element->bits = i;
		write_operand(lowering, &results[i], type, element);
	}
}
