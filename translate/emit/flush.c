/* Instructions with .ftz. device/flush.cl has each step twice: computed, and left to the mode. */
#include "translate/emit/emitter.h"

enum {
	F32_EXPONENT_BITS = 0x7f800000
};

static bool is_left_to_mode(const struct kernel *kernel, const struct value *value)
{
	return kernel->uses_flushing_mode && value->flushes &&
	       value->operation->in_flushing_mode == MODE_IS_FTZ;
}

/* The mode's step also hides an operand from the compiler, which no constant can do without. */
static bool needs_step(const struct kernel *kernel, const struct value *value, uint32_t index)
{
	const struct value *operand = value->operands[index];

	if (operand_type(value, index) != TYPE_F32)
		return false;
	if (is_left_to_mode(kernel, value))
		return !is_left_to_mode(kernel, operand);
	if (is_constant(operand))
		return operand->bits && !(operand->bits & F32_EXPONENT_BITS);
	return !operand->flushes;
}

const char *flushed_operation_text(struct emitter *emitter, const struct value *value,
				   const char *const *operands, int part)
{
	if (!value->flushes)
		return operation_text(emitter, value, operands, part);

	const char *prefix = is_left_to_mode(emitter->kernel, value) ? "mode_" : "";
	const char *type = type_text(emitter, TYPE_F32, part);
	const char *inputs[OPERATION_OPERANDS];

	for (uint32_t i = 0; i < value->operand_count; i++) {
		inputs[i] = operands[i];
		if (!needs_step(emitter->kernel, value, i))
			continue;
		inputs[i] = element_name(emitter, value, i, part);
		emit_line(emitter, "%s %s = %sflush_%s(%s);", type, inputs[i], prefix, type,
			  operands[i]);
	}

	const char *result = operation_text(emitter, value, inputs, part);

	if (value->type != TYPE_F32)
		return result;
	if (!value->operation->scaling_operands)
		return TEXT(emitter, "%sflush_result_%s(%s)", prefix, type, result);
	for (uint32_t i = 0; i < value->operand_count; i++)
		if (value->operation->scaling_operands >> i & 1)
			inputs[i] = TEXT(emitter, "(%s + %s)", inputs[i], inputs[i]);
	return TEXT(emitter, "%sflush_rounded_%s(%s, %s)", prefix, type, result,
		    operation_text(emitter, value, inputs, part));
}
