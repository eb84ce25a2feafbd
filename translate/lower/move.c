/* mov, which also moves vectors, or packs a vector into one register and unpacks it. */
#include "translate/lower/compute.h"

static enum type element_type(struct lowering *lowering, const struct operand *vector,
			      enum type type)
{
	uint32_t count = vector->items.count;

	if ((count != 2 && count != 4) || type_bits(type) / count < 8)
		fail_statement(lowering, "the vector does not fit the type");
	return type_unsigned(type_bits(type) / count);
}

static struct value *pack(struct lowering *lowering, const struct operand *vector, enum type type)
{
	struct builder *builder = lowering->builder;
	const struct operand *items = vector->items.items;
	enum type element = element_type(lowering, vector, type);
	struct value *packed = read_operand(lowering, &items[0], element);

	if (element == TYPE_U32)
		return COMPUTE(builder, DO(_pack), TYPE_U64, packed,
			       read_operand(lowering, &items[1], element));

	type = type_unsigned(type_bits(type));
	packed = build_zero_resize(builder, packed, type_bits(type));
	for (uint32_t i = 1; i < vector->items.count; i++) {
		struct value *part = build_zero_resize(
			builder, read_operand(lowering, &items[i], element), type_bits(type));

		part = build_with_constant(builder, DO(_shl), type, part, i * type_bits(element));
		packed = COMPUTE(builder, DO(or), type, packed, part);
	}
	return packed;
}

static void unpack(struct lowering *lowering, const struct operand *vector, enum type type,
		   struct value *packed)
{
	struct builder *builder = lowering->builder;
	enum type element = element_type(lowering, vector, type);

	for (uint32_t i = 0; i < vector->items.count; i++) {
		struct value *part;

		if (element == TYPE_U32 && i == 1)
			part = COMPUTE(builder, DO(_high), TYPE_U64, packed);
		else
			part = build_with_constant(builder, DO(_shr),
						   type_unsigned(type_bits(type)), packed,
						   i * type_bits(element));
		write_operand(lowering, &vector->items.items[i], element,
			      build_zero_resize(builder, part, type_bits(element)));
	}
}

/* A scalar is the first element of a vector of zeros, but %tid and its kin are whole vectors. */
static struct value *read_vector_element(struct lowering *lowering, const struct operand *source,
					 enum type type, uint32_t index, uint32_t count)
{
	struct operand element = *source;

	if (source->kind == OPERAND_VECTOR)
		element = operand_elements(lowering, source, count)[index];
	else if (source->kind == OPERAND_NAME && element_of_name(source->name) < 0 &&
		 !operand_symbol(lowering, source))
		element.name = translation_printf(lowering->translation, "%s.%c", source->name,
						  "xyzw"[index % 4]);
	else if (index)
		return build_constant(lowering->builder, type, 0);
	return read_operand(lowering, &element, type);
}

/* All are read before any is written, since the two sides may overlap. */
static void move_vector(struct lowering *lowering, enum type type, uint32_t count)
{
	const struct operand *targets = operand_elements(lowering, operand_at(lowering, 0), count);
	struct value *elements[ELEMENT_LIMIT];

	for (uint32_t i = 0; i < count; i++)
		elements[i] =
			read_vector_element(lowering, operand_at(lowering, 1), type, i, count);
	for (uint32_t i = 0; i < count; i++)
		write_operand(lowering, &targets[i], type, elements[i]);
}

/* Half of a vector of four, as a vector of two. */
static struct operand half_of(const struct operand *vector, uint32_t half)
{
	struct operand pair = *vector;

	pair.items.items += (size_t)2 * half;
	pair.items.count = 2;
	return pair;
}

static bool has_four_elements(const struct operand *operand)
{
	return operand->kind == OPERAND_VECTOR && operand->items.count == 4;
}

/* A 128-bit register is a vector of two. */
static void move_128_bits(struct lowering *lowering)
{
	const struct operand *target = operand_at(lowering, 0);
	const struct operand *source = operand_at(lowering, 1);

	if (!has_four_elements(target) && !has_four_elements(source)) {
		move_vector(lowering, TYPE_B64, 2);
		return;
	}
	for (uint32_t i = 0; i < 2; i++) {
		struct operand pair = half_of(has_four_elements(target) ? target : source, i);

		if (has_four_elements(target))
			unpack(lowering, &pair, TYPE_B64,
			       read_vector_element(lowering, source, TYPE_B64, i, 2));
		else
			write_operand(lowering, &operand_elements(lowering, target, 2)[i], TYPE_B64,
				      pack(lowering, &pair, TYPE_B64));
	}
}

void lower_move(struct lowering *lowering)
{
	expect_operands(lowering, 2, 2);

	const struct operand *target = operand_at(lowering, 0);
	const struct operand *source = operand_at(lowering, 1);

	if (lowering->mnemonic.types[0] == TYPE_B128) {
		lowering->mnemonic.type_count--;
		move_128_bits(lowering);
		return;
	}

	uint32_t count = take_element_count(lowering);
	enum type type = take_type(lowering);

	if (count > 1) {
		move_vector(lowering, type, count);
		return;
	}

	struct value *value = source->kind == OPERAND_VECTOR ? pack(lowering, source, type)
							     : read_operand(lowering, source, type);

	if (target->kind == OPERAND_VECTOR)
		unpack(lowering, target, type, value);
	else
		write_operand(lowering, target, type, value);
}
