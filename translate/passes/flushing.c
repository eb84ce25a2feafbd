/*
 * Judge whether a kernel can run in a processor's flushing mode. With -ftz=true or
 * --use_fast_math, each float instruction takes subnormals for zero. That costs several more
 * instructions, unless the processor is told to do it. But it then does so for every instruction,
 * doubles included, so none may need its subnormals.
 *
 * Needs SSA form.
 */
#include <string.h>

#include "translate/operations.h"
#include "translate/passes/passes.h"

static bool works_on_floats(const struct value *value)
{
	if (value->main_type != TYPE_PRED && !type_is_integer(value->main_type))
		return true;
	return type_is_float(value->source_type) || strpbrk(value->operation->signature, "fd");
}

/* Arithmetic on f16 is done in f32, far above its subnormals. */
static bool reads_only_halves(const struct value *value)
{
	for (uint32_t i = 0; i < value->operand_count; i++) {
		const struct value *operand = value->operands[i];

		if (operand->op != OP_COMPUTE || operand->main_type != TYPE_F16 ||
		    !computes(operand, OPERATION__widen))
			return false;
	}
	return true;
}

static bool is_right_in_mode(const struct value *value)
{
	/* Instructions with an opcode of their own only move floats about. */
	if ((value->op != OP_COMPUTE && value->op != OP_ATOMIC) || !works_on_floats(value))
		return true;
	switch (value->operation->in_flushing_mode) {
	case MODE_HARMLESS:
		return true;
	case MODE_HARMLESS_WITH_FTZ:
		return value->flushes;
	case MODE_IS_FTZ:
		return value->flushes || reads_only_halves(value);
	case MODE_HARMLESS_AFTER_FTZ:
		return value->operands[0]->flushes;
	default:
		return false;
	}
}

bool suits_flushing_mode(const struct kernel *kernel)
{
	bool gains = false;

	FOR_EACH_VALUE (value, kernel) {
		if (!is_right_in_mode(value))
			return false;
		gains |= value->flushes && value->operation->in_flushing_mode == MODE_IS_FTZ;
	}
	return gains;
}
