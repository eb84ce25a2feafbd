/* cvt. A short float goes by way of f32, and a float becomes whole before it becomes an integer. */
#include "translate/lower/compute.h"

/* VALUE is whole, or its fraction is to be dropped. */
static struct value *float_to_integer(struct builder *builder, struct value *value, enum type to,
				      enum type from)
{
	struct value *result = build_from(builder, DO(_truncate), to, from, OPERANDS(value));

	if (from != TYPE_F64 && type_bits(to) != 64)
		return result;

	/* These give the top bit for NaN, where the others give zero. */
	struct value *top_bit = build_constant(builder, to, UINT64_C(1) << (type_bits(to) - 1));

	return COMPUTE(builder, DO(selp), to, top_bit, result,
		       COMPUTE(builder, DO(testp, notanumber), from, value));
}

static struct value *convert_to_whole(struct lowering *lowering, enum type to, enum type from)
{
	struct builder *builder = lowering->builder;
	struct mnemonic *mnemonic = &lowering->mnemonic;

	if ((to != from && !type_is_integer(to)) || element_count(from) != 1)
		fail_unsupported(lowering);
	expect_operands(lowering, 2, 2);

	/* A conversion to an integer always saturates. */
	if (to != from)
		take_modifier(lowering, "sat");
	mnemonic->types[0] = working_type(from);
	mnemonic->types[1] = TYPE_NONE;

	struct operation_choice choice = take_operation(lowering, OPERATION__round);
	struct value *value = read_element(lowering, 1, from, 0, false);

	if (to == from || choice.modifier != MODIFIER_rzi)
		value = build_choice(builder, &choice, OPERANDS(value));
	if (to == from)
		return build_narrow(builder, value, to,
				    &(struct narrowing){ .rounding = MODIFIER_rn });
	return float_to_integer(builder, value, to, choice.main_type);
}

static struct value *convert_from_short(struct lowering *lowering, enum type from)
{
	if (element_count(from) != 1)
		fail_unsupported(lowering);
	expect_operands(lowering, 2, 2);
	lowering->mnemonic.types[1] = TYPE_F32;

	struct operation_choice choice = take_operation(lowering, OPERATION_cvt);

	return build_choice(lowering->builder, &choice,
			    OPERANDS(read_element(lowering, 1, from, 0, false)));
}

static struct narrowing take_conversion(struct lowering *lowering, enum type to, enum type from)
{
	struct narrowing narrowing = { .rounding = modifier_named(
					       take_modifier(lowering, "rn|rz|rm|rp|rna")) };

	if (!narrowing.rounding && to != from)
		fail_unsupported(lowering);
	if (!narrowing.rounding)
		narrowing.rounding = MODIFIER_rn;
	narrowing.relu = take_modifier(lowering, "relu");
	narrowing.saturate = take_modifier(lowering, "sat");
	narrowing.keep_finite = take_modifier(lowering, "satfinite");
	if (type_bits(type_element(to)) == 8 && !narrowing.keep_finite)
		fail_unsupported(lowering);
	return narrowing;
}

static struct value *narrow_number(struct builder *builder, struct value *value, enum type to,
				   enum type from, const struct narrowing *narrowing)
{
	if (from == TYPE_F32)
		return build_narrow(builder, value, to, narrowing);

	struct value *result = build_narrow(
		builder, build_from(builder, DO(cvt, odd), TYPE_F32, from, OPERANDS(value)), to,
		narrowing);

	if (from != TYPE_F64 || narrowing->saturate)
		return result;
	return COMPUTE(builder, DO(selp), to, COMPUTE(builder, DO(_nan), to, value), result,
		       COMPUTE(builder, DO(testp, notanumber), from, value));
}

/* A pair is made from a pair, or from two operands, of which the first is the high element. */
static struct value *convert_to_short(struct lowering *lowering, enum type to, enum type from)
{
	struct builder *builder = lowering->builder;
	struct narrowing narrowing = take_conversion(lowering, to, from);
	/* A GPU ignores .ftz on the way to f16. */
	bool flush = from == TYPE_F32 && take_modifier(lowering, "ftz") && to != TYPE_F16;
	uint32_t sources = element_count(to) / element_count(from);
	struct value *results[2];

	if (!sources)
		fail_unsupported(lowering);
	expect_operands(lowering, 1 + sources, 1 + sources);
	lowering->mnemonic.type_count = 0;
	for (uint32_t i = 0; i < element_count(to); i++) {
		struct value *value = sources == 2 ? read_element(lowering, 2 - i, from, 0, false)
						   : read_element(lowering, 1, from, i, false);

		if (flush)
			value = COMPUTE(builder, DO(_flush), TYPE_F32, value);
		results[i] = narrow_number(builder, value, type_element(to), working_type(from),
					   &narrowing);
	}
	return build_elements(builder, to, results);
}

/* Two saturated integers are shifted in below the last operand. */
static struct value *convert_and_pack(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct mnemonic *mnemonic = &lowering->mnemonic;
	const char *tiny = take_modifier(lowering, "u2|s2|u4|s4");
	const char *name = tiny ? tiny : type_facts[mnemonic->types[0]].name;

	need_modifier(lowering, "sat");
	if (!is_one_of(name, "u2|s2|u4|s4|u8|s8|u16|s16") || mnemonic->types[!tiny] != TYPE_S32)
		fail_unsupported(lowering);
	mnemonic->type_count = 0;

	uint32_t bits = tiny ? (uint32_t)(tiny[1] - '0') : type_bits(mnemonic->types[0]);
	uint32_t ones = (UINT32_C(1) << bits) - 1;
	uint32_t greatest = name[0] == 's' ? ones / 2 : ones;
	uint32_t count = bits == 16 ? 3 : 4;

	expect_operands(lowering, count, count);

	struct value *packed =
		bits == 16 ? build_constant(builder, TYPE_U32, 0) : read_at(lowering, 3, TYPE_U32);

	for (uint32_t i = 1; i <= 2; i++) {
		struct value *part = read_at(lowering, i, TYPE_S32);

		part = build_with_constant(builder, DO(min), TYPE_S32, part, greatest);
		part = build_with_constant(builder, DO(max), TYPE_S32, part, greatest - ones);
		packed = COMPUTE(builder, DO(or), TYPE_U32,
				 build_with_constant(builder, DO(_shl), TYPE_U32, packed, bits),
				 build_with_constant(builder, DO(and), TYPE_U32, part, ones));
	}
	return packed;
}

void lower_convert(struct lowering *lowering)
{
	struct mnemonic *mnemonic = &lowering->mnemonic;
	enum type to = mnemonic->types[0];
	enum type from = mnemonic->types[1];

	if (take_modifier(lowering, "pack"))
		write_result(lowering, TYPE_U32, convert_and_pack(lowering));
	else if (mnemonic->type_count != 2)
		fail_unsupported(lowering);
	else if (mnemonic_find(mnemonic, "rni|rzi|rmi|rpi"))
		write_result(lowering, to, convert_to_whole(lowering, to, from));
	else if (type_is_short_float(type_element(to)))
		write_result(lowering, to, convert_to_short(lowering, to, from));
	else if (type_is_short_float(type_element(from)))
		write_result(lowering, to, convert_from_short(lowering, from));
	else
		lower_compute(lowering);
}
