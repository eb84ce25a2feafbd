/* How much a value grows in each iteration of a loop, ignoring wrap-around. Needs SSA form. */
#include "translate/passes/passes.h"

enum {
	TRACE_DEPTH = 8
};

static const uint64_t unknown_step = UINT64_C(1) << 62;

static uint64_t induction_step(const struct value *phi)
{
	const struct value *next = phi->operands[1];

	if (next->op != OP_ADD || next->operands[0] != phi || !is_constant(next->operands[1]))
		return unknown_step;
	return (uint64_t)signed_bits(next->operands[1]);
}

static uint64_t step_in(const struct loop *loop, const struct value *value, int depth)
{
	if (!value->block || !loop_contains(loop, value->block))
		return 0;
	if (value->op == OP_PHI && value->block == loop->header)
		return induction_step(value);
	if (depth == TRACE_DEPTH ||
	    (value->op != OP_ADD && value->op != OP_RESIZE && value->op != OP_MULTIPLY))
		return unknown_step;

	uint64_t first = step_in(loop, value->operands[0], depth + 1);

	if (value->op == OP_RESIZE || first == unknown_step)
		return first;
	if (value->op == OP_MULTIPLY && is_constant(value->operands[1]))
		return first * (uint64_t)signed_bits(value->operands[1]);

	uint64_t second = step_in(loop, value->operands[1], depth + 1);

	if (value->op == OP_ADD && second != unknown_step)
		return first + second;
	return first || second ? unknown_step : 0;
}

bool find_step(const struct loop *loop, const struct value *value, int64_t *step)
{
	uint64_t found = step_in(loop, value, 0);

	*step = (int64_t)found;
	return found != unknown_step;
}
