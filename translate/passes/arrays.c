/*
 * Name the array that each access reaches: a variable, or what a pointer parameter points to.
 *
 * Needs SSA form, and must come before simplify, which folds a variable's address with an offset.
 */
#include "translate/passes/passes.h"

static uint32_t merge(uint32_t left, uint32_t right)
{
	return !left || left == right ? right : right ? ARRAY_UNKNOWN : left;
}

static uint32_t parameter_array(const struct value *offset)
{
	uint64_t bytes = 0;

	for (; offset->op == OP_ADD && is_constant(offset->operands[1]);
	     offset = offset->operands[0])
		bytes += offset->operands[1]->bits;
	return is_constant(offset) ? array_name(SPACE_PARAM, bytes + offset->bits) : ARRAY_UNKNOWN;
}

/* The array that VALUE points into, or 0 for a plain number. */
static uint32_t pointed_array(const struct value *value)
{
	return accesses_memory(value) && type_bits(value->type) < 64 ? 0 : value->array;
}

static uint32_t compute_array(const struct value *value)
{
	uint32_t array = 0;

	switch (value->op) {
	case OP_ADD:
	case OP_OR:
	case OP_PHI:
	case OP_SELECT:
		for (uint32_t i = 0; i < value->operand_count; i++)
			array = merge(array, pointed_array(value->operands[i]));
		return array;
	case OP_SUBTRACT:
	case OP_AND:
	case OP_RESIZE:
		return pointed_array(value->operands[0]);
	case OP_LOAD:
		if (value->access.space == SPACE_PARAM && value->access.count == 1)
			return parameter_array(value->operands[0]);
		return ARRAY_UNKNOWN;
	case OP_ELEMENT:
	case OP_PACK:
	case OP_ATOMIC:
	case OP_SERVICE:
		return type_bits(value->type) == 64 ? ARRAY_UNKNOWN : 0;
	default:
		return 0;
	}
}

void find_arrays(struct kernel *kernel)
{
	for (bool changed = true; changed;) {
		changed = false;
		translation_spend(kernel->translation, kernel->value_count);
		FOR_EACH_VALUE (value, kernel) {
			uint32_t array = merge(value->array, compute_array(value));

			changed |= array != value->array;
			value->array = array;
		}
	}

	FOR_EACH_VALUE (value, kernel) {
		if (!accesses_memory(value))
			continue;

		uint32_t array = pointed_array(value->operands[0]);

		value->access.array = array ? array : ARRAY_UNKNOWN;
	}
}
