/*
 * One thread at a time, a loop of one to three iterations costs more in mispredicted branches than
 * in work. Compilers leave one beside each loop that they unroll. If it has no effect, it can
 * always run three times: once it is done, its values stand still, so it only repeats its last
 * iteration.
 *
 *   before:  i = phi(n & 3, i - 1);  ...  if (i - 1 == 0) break;
 *   after:   i = phi(n & 3, i - 1 == 0 ? i : i - 1);  ...  if (++round == 3) break;
 *
 * Needs SSA form and known zeros, and keeps them and the control-flow graph.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

enum {
	ROUNDS = 3,
	INSTRUCTION_LIMIT = 32,
};

static bool is_small_and_harmless(const struct block *block)
{
	uint32_t count = 0;

	for (const struct value *value = block->first; value->next; value = value->next) {
		bool is_plain_load = value->op == OP_LOAD && !value->access.is_volatile;

		if (++count > INSTRUCTION_LIMIT ||
		    (value_effect(value) != EFFECT_NONE && !is_plain_load && value->op != OP_PHI &&
		     value->op != OP_ELEMENT))
			return false;
	}
	return true;
}

/* The value that TEST compares with zero, if it is true just when that is ZERO_OR_NOT. */
static const struct value *tested_value(const struct value *test, enum modifier zero_or_not)
{
	if (test->op != OP_COMPUTE || test->type != TYPE_PRED ||
	    !type_is_integer(test->main_type) || !computes(test, OPERATION_setp) ||
	    test->modifier != zero_or_not)
		return NULL;
	return is_constant(test->operands[1]) && !test->operands[1]->bits ? test->operands[0]
									  : NULL;
}

/* Whether the only way to BLOCK is by a test that COUNT is not zero. */
static bool follows_test(const struct block *block, const struct value *count)
{
	while (block->predecessors.count == 1) {
		const struct block *before = block->predecessors.items[0];

		if (before->last->op == OP_BRANCH)
			return before->successors[0] != before->successors[1] &&
			       tested_value(before->last->operands[0],
					    before->successors[0] == block ? MODIFIER_ne
									   : MODIFIER_eq) == count;
		block = before;
	}
	return false;
}

static bool counts_down_from_few(const struct loop *loop)
{
	const struct block *body = loop->header;
	const struct value *left =
		tested_value(body->last->operands[0],
			     body->successors[0] == loop->latch ? MODIFIER_ne : MODIFIER_eq);

	if (!left || left->op != OP_ADD || !is_constant(left->operands[1]) ||
	    left->operands[1]->bits != type_mask(left->type))
		return false;

	const struct value *counter = left->operands[0];

	return counter->op == OP_PHI && counter->block == body && counter->operands[1] == left &&
	       greatest_value(counter->operands[0]) <= ROUNDS &&
	       follows_test(body->predecessors.items[0], counter->operands[0]);
}

static bool is_short(const struct loop *loop)
{
	const struct block *body = loop->header;

	return loop->latch->index == body->index + 1 && loop->latch->first->op == OP_JUMP &&
	       body->last->op == OP_BRANCH && is_small_and_harmless(body) &&
	       counts_down_from_few(loop);
}

static void flatten(struct kernel *kernel, const struct loop *loop)
{
	struct block *body = loop->header;
	struct builder builder = builder_before(kernel, body->last);
	struct value **test = &body->last->operands[0];
	bool goes_on_if_true = body->successors[0] == loop->latch;
	struct value *round = value_create(kernel, OP_PHI, TYPE_U32, 2);

	FOR_EACH_PHI (phi, body)
		phi->operands[1] = COMPUTE(&builder, DO(selp), type_plain(phi->type),
					   goes_on_if_true ? phi->operands[1] : phi,
					   goes_on_if_true ? phi : phi->operands[1], *test);
	value_insert(round, body, body->first);
	round->operands[0] = build_constant(&builder, TYPE_U32, 0);
	round->operands[1] = build_with_constant(&builder, DO(add), TYPE_U32, round, 1);
	*test = build_with_constant(&builder, goes_on_if_true ? DO(setp, ne) : DO(setp, eq),
				    TYPE_U32, round->operands[1], ROUNDS);
}

void flatten_short_loops(struct kernel *kernel)
{
	FOR_EACH_BLOCK (block, kernel)
		if (is_loop_header(block) && is_short(block->loop))
			flatten(kernel, block->loop);
}
