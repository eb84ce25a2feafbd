/* Remove what no effect depends on. Needs SSA form, and keeps it and the control-flow graph. */
#include "translate/passes/passes.h"

void remove_dead_code(struct kernel *kernel)
{
	bool *needed = NEW_ARRAY(kernel->translation, bool, kernel->value_count);
	value_list stack = { 0 };

	FOR_EACH_VALUE (value, kernel) {
		needed[value->id] = value_effect(value) == EFFECT_WRITES;
		if (needed[value->id])
			APPEND(kernel->translation, &stack, value);
	}

	while (stack.count) {
		const struct value *value = stack.items[--stack.count];

		for (uint32_t i = 0; i < value->operand_count; i++) {
			if (!needed[value->operands[i]->id])
				APPEND(kernel->translation, &stack, value->operands[i]);
			needed[value->operands[i]->id] = true;
		}
	}

	FOR_EACH_VALUE (value, kernel)
		if (!needed[value->id])
			value_remove(value);
	for (enum special special = 0; special < SPECIAL_COUNT; special++)
		if (kernel->specials[special] && !needed[kernel->specials[special]->id])
			kernel->specials[special] = NULL;
}
