/* Arithmetic. What one row of operations.def cannot say is built from several. */
#include <string.h>

#include "translate/lower/compute.h"

/* Apply a row to the operands from the second on. */
static struct value *compute_choice(struct lowering *lowering,
				    const struct operation_choice *choice)
{
	const struct operation_row *row = choice->operation;
	struct value *inputs[OPERATION_OPERANDS + 1] = { NULL };

	for (uint32_t i = 0; i < operation_operand_count(row); i++)
		inputs[i] = read_at(lowering, i + 1, choice_operand_type(choice, i));
	return build_choice(lowering->builder, choice, inputs);
}

static void lower_operation(struct lowering *lowering, enum operation_id id)
{
	if (working_type(lowering->mnemonic.types[0]) != lowering->mnemonic.types[0]) {
		lower_by_element(lowering, id);
		return;
	}

	struct operation_choice choice = take_operation(lowering, id);
	uint32_t count = operation_operand_count(choice.operation) + 1;

	expect_operands(lowering, count, count);

	struct value *value = compute_choice(lowering, &choice);

	/* A signed result is extended with its sign, even if it was computed unsigned. */
	write_result(lowering,
		     choice.operation->signature[0] == 'U' ? choice.main_type : value->type, value);
}

void lower_compute(struct lowering *lowering)
{
	lower_operation(lowering, operation_named(lowering->mnemonic.name));
}

/* CARRY is the predicate that is added in, or NULL. */
static struct value *add_with_carry(struct lowering *lowering, enum type type, struct value *left,
				    struct value *right, struct value *carry, bool carry_out)
{
	struct builder *builder = lowering->builder;

	type = type_unsigned(type_bits(type));

	struct value *result = COMPUTE(builder, DO(add), type, left, right);
	struct value *wrapped = COMPUTE(builder, DO(setp, lt), type, result, left);

	if (carry) {
		struct value *partial = result;
		struct value *one =
			COMPUTE(builder, DO(selp), type, build_constant(builder, type, 1),
				build_constant(builder, type, 0), carry);

		result = COMPUTE(builder, DO(add), type, partial, one);
		wrapped = COMPUTE(builder, DO(or), TYPE_PRED, wrapped,
				  COMPUTE(builder, DO(setp, lt), type, result, partial));
	}
	if (carry_out)
		write_register(lowering, lowering->carry, wrapped);
	return result;
}

void lower_add(struct lowering *lowering)
{
	const char *name = lowering->mnemonic.name;
	bool carry_in = is_one_of(name, "addc|subc");
	bool carry_out = take_modifier(lowering, "cc");

	if (!carry_in && !carry_out) {
		lower_compute(lowering);
		return;
	}

	enum type type = take_type(lowering);

	if (!type_is_integer(type))
		fail_unsupported(lowering);
	expect_operands(lowering, 3, 3);

	struct value *left = read_at(lowering, 1, type);
	struct value *right = read_at(lowering, 2, type);
	struct value *carry = carry_in ? build_get(lowering->builder, lowering->carry) : NULL;

	/* A GPU subtracts by adding the complement, so its flag is set where nothing is borrowed.
	 */
	if (name[0] == 's') {
		right = COMPUTE(lowering->builder, DO(not ), type, right);
		carry = carry ? carry : build_constant(lowering->builder, TYPE_PRED, 1);
	}
	write_result(lowering, type, add_with_carry(lowering, type, left, right, carry, carry_out));
}

/* The product of the second and third operands, in the part that the modifiers name. */
static struct value *multiply(struct lowering *lowering, enum operation_id id)
{
	struct builder *builder = lowering->builder;

	if (!take_modifier(lowering, "wide")) {
		struct operation_choice choice = take_operation(lowering, id);

		return compute_choice(lowering, &choice);
	}

	enum type type = take_type(lowering);
	uint32_t bits = 2 * type_bits(type);

	if (!type_is_integer(type) || bits > 64)
		fail_unsupported(lowering);

	struct value *left = build_resize(builder, read_at(lowering, 1, type), type, bits);
	struct value *right = build_resize(builder, read_at(lowering, 2, type), type, bits);

	return COMPUTE(builder, DO(mul, lo), type_unsigned(bits), left, right);
}

void lower_multiply(struct lowering *lowering)
{
	if (!type_is_integer(lowering->mnemonic.types[0])) {
		lower_compute(lowering);
		return;
	}
	expect_operands(lowering, 3, 3);

	struct value *product = multiply(lowering, OPERATION_mul);

	write_result(lowering, product->type, product);
}

void lower_multiply_add(struct lowering *lowering)
{
	struct mnemonic *mnemonic = &lowering->mnemonic;

	if (type_is_float(mnemonic->types[0]) && !strcmp(mnemonic->name, "mad")) {
		lower_operation(lowering, OPERATION_fma);
		return;
	}

	bool carry_in = !strcmp(mnemonic->name, "madc");
	bool carry_out = take_modifier(lowering, "cc");
	bool saturate = take_modifier(lowering, "sat");

	if (!type_is_integer(mnemonic->types[0]))
		fail_unsupported(lowering);
	expect_operands(lowering, 4, 4);

	struct value *product = multiply(
		lowering, !strcmp(mnemonic->name, "mad24") ? OPERATION_mul24 : OPERATION_mul);
	enum type type = type_signed(type_bits(product->type));
	struct value *addend = read_at(lowering, 3, type);
	struct value *sum;

	if (carry_in || carry_out)
		sum = add_with_carry(
			lowering, type, product, addend,
			carry_in ? build_get(lowering->builder, lowering->carry) : NULL, carry_out);
	else
		sum = COMPUTE(lowering->builder, saturate ? DO(add, sat) : DO(add), type, product,
			      addend);
	write_result(lowering, type, sum);
}

/* PTX clamps the count of a shift, where OpenCL wraps it. */
void lower_shift(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct operation_request shift =
		!strcmp(lowering->mnemonic.name, "shl") ? DO(_shl) : DO(_shr);
	enum type type = take_type(lowering);

	if (!type_is_integer(type) || type_bits(type) < 16)
		fail_unsupported(lowering);
	expect_operands(lowering, 3, 3);

	struct value *value = read_at(lowering, 1, type);
	struct value *count = build_with_constant(builder, DO(min), TYPE_U32,
						  read_at(lowering, 2, TYPE_U32), type_bits(type));

	write_result(lowering, type,
		     COMPUTE(builder, shift, type, value,
			     build_zero_resize(builder, count, type_bits(type))));
}

/* An exact reciprocal is a division. */
void lower_reciprocal(struct lowering *lowering)
{
	if (mnemonic_find(&lowering->mnemonic, "approx")) {
		lower_compute(lowering);
		return;
	}
	expect_operands(lowering, 2, 2);

	struct operation_choice choice = take_operation(lowering, OPERATION_div);
	enum type type = choice.main_type;

	if (!type_is_float(type))
		fail_unsupported(lowering);

	struct value *one = read_operand(
		lowering, &(struct operand){ .kind = OPERAND_INTEGER, .bits = 1 }, type);

	write_result(lowering, type,
		     build_choice(lowering->builder, &choice,
				  OPERANDS(one, read_at(lowering, 1, type))));
}

/* lop3 may also combine a predicate with whether its result is not zero. */
void lower_truth_table(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	const char *combination = take_modifier(lowering, "and|or");

	if (!combination) {
		lower_compute(lowering);
		return;
	}
	expect_operands(lowering, 6, 6);

	struct operation_choice choice = take_operation(lowering, OPERATION_lop3);
	struct value *result = compute_choice(lowering, &choice);
	struct value *predicate =
		COMPUTE(builder, !strcmp(combination, "and") ? DO(and) : DO(or), TYPE_PRED,
			read_at(lowering, 5, TYPE_PRED),
			build_with_constant(builder, DO(setp, ne), TYPE_U32, result, 0));

	write_operand(lowering, write_paired_predicate(lowering, predicate), TYPE_U32, result);
}
