/* A fault in a pass must become a refusal, never wrong code. */
#include "translate/ir.h"

static bool is_available(const struct value *operand, const struct block *where,
			 const bool *defined)
{
	if (!operand->block)
		return is_constant(operand) || operand->op == OP_SPECIAL;
	return !operand->replacement && defined[operand->id] && dominates(operand->block, where) &&
	       loop_contains(operand->block->loop, where);
}

static bool phi_is_valid(const struct value *phi, const bool *defined)
{
	const block_list *predecessors = &phi->block->predecessors;

	if (phi->operand_count != predecessors->count)
		return false;
	for (uint32_t i = 0; i < phi->operand_count; i++)
		if (!is_available(phi->operands[i], predecessors->items[i], defined) ||
		    type_bits(phi->operands[i]->type) != type_bits(phi->type))
			return false;
	return true;
}

static bool instruction_is_valid(const struct value *value, const bool *defined)
{
	if (value->op == OP_GET || value->op == OP_SET || (value->op >= OP_JUMP) != !value->next)
		return false;
	for (uint32_t i = 0; value->op != OP_PHI && i < value->operand_count; i++)
		if (!is_available(value->operands[i], value->block, defined))
			return false;
	return true;
}

static _Noreturn void fail_invalid(const struct kernel *kernel, const struct value *value,
				   const char *after)
{
	fail_at(kernel->translation, value->line, "a fault in cocl: %s left an invalid %s", after,
		opcode_name(value->op));
}

void kernel_validate(const struct kernel *kernel, const char *after)
{
	bool *defined = NEW_ARRAY(kernel->translation, bool, kernel->value_count);

	FOR_EACH_VALUE (value, kernel) {
		if (!instruction_is_valid(value, defined))
			fail_invalid(kernel, value, after);
		defined[value->id] = true;
	}
	FOR_EACH_BLOCK (block, kernel)
		FOR_EACH_PHI (phi, block)
			if (!phi_is_valid(phi, defined))
				fail_invalid(kernel, phi, after);
}
