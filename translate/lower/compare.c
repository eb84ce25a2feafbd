/* Comparisons, and what chooses by one: setp, set, slct, min and max. */
#include "translate/lower/compute.h"

/*
 * The two predicates of setp, each combined with the last operand. They are the comparison and its
 * opposite or, for pairs, one for each element.
 */
static void compare(struct lowering *lowering, struct value **results)
{
	struct builder *builder = lowering->builder;
	enum type type = lowering->mnemonic.types[0];
	const char *logic = take_modifier(lowering, "and|or|xor");
	bool flush = take_f16_flush(lowering, type);

	expect_operands(lowering, logic ? 4 : 3, logic ? 4 : 3);
	lowering->mnemonic.types[0] = working_type(type);

	struct operation_choice choice = take_operation(lowering, OPERATION_setp);

	for (uint32_t i = 0; i < 2; i++) {
		if (i == element_count(type)) {
			results[i] = COMPUTE(builder, DO(not ), TYPE_PRED, results[0]);
			continue;
		}

		struct value *left = read_element(lowering, 1, type, i, flush);
		struct value *right = read_element(lowering, 2, type, i, flush);

		results[i] = build_choice(builder, &choice, OPERANDS(left, right));
	}
	for (uint32_t i = 0; logic && i < 2; i++)
		results[i] = COMPUTE(builder, request_with(operation_named(logic), MODIFIER_none),
				     TYPE_PRED, results[i], read_at(lowering, 3, TYPE_PRED));
}

void lower_compare(struct lowering *lowering)
{
	struct value *results[2];

	compare(lowering, results);
	write_operand(lowering, write_paired_predicate(lowering, results[1]), TYPE_PRED,
		      results[0]);
}

void lower_set(struct lowering *lowering)
{
	static const uint32_t float_ones[TYPE_COUNT] = {
		[TYPE_F16] = 0x3c00,
		[TYPE_BF16] = 0x3f80,
		[TYPE_F32] = 0x3f800000,
	};
	struct builder *builder = lowering->builder;
	struct mnemonic *mnemonic = &lowering->mnemonic;
	enum type type = mnemonic->types[0];
	enum type source = mnemonic->types[1];
	uint32_t truth = type_is_integer(type) ? UINT32_MAX : float_ones[type_element(type)];
	enum type part = type_unsigned(type_bits(type) / element_count(source));
	struct value *results[2];

	if (mnemonic->type_count != 2 || !truth || type_bits(type) > 32 ||
	    (element_count(source) == 2 ? type_bits(source) != 32 || part != TYPE_U16
					: element_count(type) == 2))
		fail_unsupported(lowering);
	mnemonic->types[0] = source;
	mnemonic->types[1] = TYPE_NONE;
	compare(lowering, results);
	for (uint32_t i = 0; i < element_count(source); i++)
		results[i] = COMPUTE(builder, DO(selp), part, build_constant(builder, part, truth),
				     build_constant(builder, part, 0), results[i]);
	write_result(lowering, type, build_elements(builder, source, results));
}

void lower_select_by_sign(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct operation_request test =
		take_modifier(lowering, "ftz") ? DO(setp, ge, ftz) : DO(setp, ge);
	enum type type = lowering->mnemonic.types[0];
	enum type sign_type = lowering->mnemonic.types[1];

	if (lowering->mnemonic.type_count != 2 ||
	    (sign_type != TYPE_S32 && sign_type != TYPE_F32) ||
	    !(type_is_integer(type) || type_is_float(type)))
		fail_unsupported(lowering);
	lowering->mnemonic.type_count = 0;
	expect_operands(lowering, 4, 4);

	struct value *first = read_at(lowering, 1, type);
	struct value *second = read_at(lowering, 2, type);
	struct value *not_negative =
		build_with_constant(builder, test, sign_type, read_at(lowering, 3, sign_type), 0);

	write_result(lowering, type, COMPUTE(builder, DO(selp), type, first, second, not_negative));
}

struct extreme {
	struct operation_choice choice;
	enum type type;
	bool flush;
	bool of_sizes;
	bool multiplies_signs;
};

/* In the top bit of a word. It is read from the bits, since widening may lose a NaN's sign. */
static struct value *read_sign(struct lowering *lowering, uint32_t operand, enum type type,
			       uint32_t index)
{
	struct builder *builder = lowering->builder;
	struct value *element =
		build_element(builder, read_at(lowering, operand, type), type, index);

	return build_with_constant(builder, DO(_shl), TYPE_U32,
				   build_zero_resize(builder, element, 32),
				   32 - type_bits(element->type));
}

static struct value *extreme_element(struct lowering *lowering, const struct extreme *extreme,
				     uint32_t index)
{
	struct builder *builder = lowering->builder;
	struct value *signs = build_constant(builder, TYPE_U32, 0);
	struct value *result = NULL;

	for (uint32_t i = 1; i < lowering->statement->operands.count; i++) {
		struct value *input =
			read_element(lowering, i, extreme->type, index, extreme->flush);

		if (extreme->multiplies_signs)
			signs = COMPUTE(builder, DO(xor), TYPE_U32, signs,
					read_sign(lowering, i, extreme->type, index));
		if (extreme->of_sizes)
			input = COMPUTE(builder, DO(abs), TYPE_F32, input);
		result = result ? build_choice(builder, &extreme->choice, OPERANDS(result, input))
				: input;
	}
	if (extreme->multiplies_signs)
		result = COMPUTE(builder, DO(copysign), TYPE_F32, signs, result);
	return build_narrow(builder, result, type_element(extreme->type),
			    &(struct narrowing){ .rounding = MODIFIER_rn });
}

void lower_extreme(struct lowering *lowering)
{
	struct extreme extreme = { .type = lowering->mnemonic.types[0] };
	struct value *results[2];

	lowering->mnemonic.types[0] = working_type(extreme.type);
	if (lowering->mnemonic.types[0] == TYPE_F32) {
		extreme.flush = take_f16_flush(lowering, extreme.type);
		extreme.of_sizes = take_modifier(lowering, "abs");
		extreme.multiplies_signs = take_modifier(lowering, "xorsign");
	}
	extreme.choice = take_operation(lowering, operation_named(lowering->mnemonic.name));
	expect_operands(lowering, 3, extreme.type == TYPE_F32 ? 4 : 3);
	for (uint32_t i = 0; i < element_count(extreme.type); i++)
		results[i] = extreme_element(lowering, &extreme, i);
	write_result(lowering, extreme.type,
		     build_elements(lowering->builder, extreme.type, results));
}
