/* atom and red. A vector is atomic in each element, and not as a whole. */
#include <string.h>

#include "translate/lower/compute.h"

static struct value *make_atomic(struct value *value, enum space space)
{
	value->op = OP_ATOMIC;
	value->access = (struct access){ .space = space, .count = 1, .is_volatile = true };
	return value;
}

struct value *build_atomic(struct builder *builder, struct operation_request request,
			   enum type type, struct address address, struct value *operand)
{
	return make_atomic(COMPUTE(builder, request, type, address.value, operand), address.space);
}

/* A float added in global memory is flushed to zero if it is subnormal; in shared memory, not. */
static struct value *add_float(struct lowering *lowering, struct address address,
			       struct value *addend)
{
	struct builder *builder = lowering->builder;

	if (address.space != SPACE_GENERIC)
		return build_atomic(builder,
				    address.space == SPACE_SHARED ? DO(_atom, add)
								  : DO(_atom, add_flushing),
				    TYPE_F32, address, addend);

	struct value *offset = COMPUTE(builder, DO(sub), TYPE_U64, address.value,
				       space_window(lowering, SPACE_SHARED));
	const struct address places[] = {
		{ SPACE_SHARED, build_zero_resize(builder, offset, 32) },
		{ SPACE_GLOBAL, address.value },
	};
	struct block *const paths[] = { block_create(lowering->kernel),
					block_create(lowering->kernel) };
	struct block *after = block_create(lowering->kernel);
	struct ir_register *old = register_create(lowering->kernel, TYPE_F32);

	build_branch(builder, is_in_window(lowering, address.value, SPACE_SHARED), paths[0],
		     paths[1]);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		start_block(lowering, paths[i]);
		build_set(builder, old, add_float(lowering, places[i], addend));
		build_jump(builder, after);
	}
	start_block(lowering, after);
	return build_get(builder, old);
}

/* The operands from FIRST on are the row's, after its old value. */
static struct value *update_element(struct lowering *lowering,
				    const struct operation_choice *choice, struct address address,
				    uint32_t first, uint32_t index, uint32_t count)
{
	enum type type = choice->main_type;
	struct value *operands[OPERATION_OPERANDS + 1] = { NULL };

	address = address_after(lowering->builder, address, (uint64_t)index * type_bytes(type));
	operands[0] = address.value;
	for (uint32_t i = 1; i < operation_operand_count(choice->operation); i++) {
		const struct operand *elements =
			operand_elements(lowering, operand_at(lowering, first + i - 1), count);

		operands[i] = read_operand(lowering, &elements[index], type);
	}
	if (type == TYPE_F32)
		return add_float(lowering, address, operands[1]);
	return make_atomic(build_choice(lowering->builder, choice, operands), address.space);
}

void lower_atomic(struct lowering *lowering)
{
	bool has_result = !strcmp(lowering->mnemonic.name, "atom");
	const char *order = take_modifier(lowering, "relaxed|acquire|release|acq_rel");
	const char *scope = take_modifier(lowering, SCOPES);
	uint32_t count = take_element_count(lowering);
	uint32_t hints = take_cache_hints(lowering);
	struct address address =
		read_address(lowering, operand_at(lowering, has_result), take_space(lowering));
	struct value *old[ELEMENT_LIMIT];
	struct operation_choice choice = take_operation(lowering, OPERATION__atom);
	uint32_t operand_count = has_result + operation_operand_count(choice.operation) + hints;

	expect_operands(lowering, operand_count, operand_count);
	if (address.space == SPACE_PARAM)
		fail_unsupported(lowering);
	if (order && is_one_of(order, "release|acq_rel"))
		build_fence(lowering, scope);
	for (uint32_t i = 0; i < count; i++)
		old[i] = update_element(lowering, &choice, address, has_result + 1, i, count);
	if (order && is_one_of(order, "acquire|acq_rel"))
		build_fence(lowering, scope);
	for (uint32_t i = 0; has_result && i < count; i++)
		write_operand(lowering,
			      &operand_elements(lowering, operand_at(lowering, 0), count)[i],
			      choice.main_type, old[i]);
}
