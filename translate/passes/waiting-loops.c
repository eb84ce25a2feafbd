/*
 * Find the loops that may wait: those whose end may depend on what another thread, or the host,
 * does meanwhile. Every other loop is proved to end, or not, by itself.
 *
 * A loop polls by an atomic, a volatile or relaxed load, any load beside a fence or a sleep, or
 * malloc. What it sees there is followed through values, branches, memory and warp operations to
 * its exits.
 *
 * Needs SSA form and the spaces of accesses. Changes no instruction.
 */
#include "translate/operations.h"
#include "translate/passes/passes.h"

/* How far back a value is traced. Past that, the safe answer is taken. */
enum {
	TRACE_DEPTH = 6
};

struct search {
	const struct kernel *kernel;
	struct loop *loop;
	/* By value: the last loop in which it was found to depend on a poll, or on earlier rounds.
	 */
	const struct loop **polled_in;
	const struct loop **carried_in;
	uint32_t instruction_count;
	bool plain_loads_poll;
	uint32_t first_polled_branch; /* the index of its block */
	bool polled_in_local_memory;
	bool polled_elsewhere; /* in other memory, or with other threads */
};

static bool is_exit(const struct loop *loop, const struct block *block)
{
	for (uint32_t i = 0; i < block->successor_count; i++)
		if (!loop_contains(loop, block->successors[i]))
			return true;
	return false;
}

static bool is_local_access(const struct value *value)
{
	return accesses_memory(value) && value->access.space == SPACE_LOCAL;
}

static bool polls(const struct search *search, const struct value *value)
{
	if (value->op == OP_SERVICE)
		return computes(value, OPERATION__malloc);
	return (value->op == OP_LOAD || value->op == OP_ATOMIC) && others_may_change(value) &&
	       (value->access.is_volatile || search->plain_loads_poll);
}

static bool is_invariant(const struct loop *loop, const struct value *value, int depth)
{
	if (!value->block || !loop_contains(loop, value->block))
		return true;
	if (value_effect(value) != EFFECT_NONE || depth == TRACE_DEPTH)
		return false;
	for (uint32_t i = 0; i < value->operand_count; i++)
		if (!is_invariant(loop, value->operands[i], depth + 1))
			return false;
	return true;
}

/* Whether SWAP is a compare-and-swap that expects EXPECTED, the last value seen at its address. */
static bool expects_last_seen(const struct loop *loop, const struct value *swap,
			      const struct value *expected)
{
	if (swap->op != OP_ATOMIC || swap->modifier != MODIFIER_cas ||
	    swap->operands[1] != expected || !expected->block || expected->block->loop != loop)
		return false;
	if (expected->op == OP_LOAD)
		return expected->access.is_volatile && expected->operands[0] == swap->operands[0];
	return expected->op == OP_PHI && expected->block == loop->header &&
	       expected->operands[1] == swap && is_invariant(loop, swap->operands[0], 0);
}

/* Such a loop goes round again only if another thread has got further. Left alone, it ends. */
static bool ends_when_swap_succeeds(const struct loop *loop, const struct block *exit)
{
	const struct value *test = exit->last->operands[0];
	bool leaves_if_equal =
		loop_contains(loop, exit->successors[0])
			? test->modifier == MODIFIER_ne || test->modifier == MODIFIER_neu
			: test->modifier == MODIFIER_eq;

	if (!dominates(exit, loop->latch) || test->op != OP_COMPUTE ||
	    !computes(test, OPERATION_setp) || !leaves_if_equal)
		return false;
	return expects_last_seen(loop, test->operands[0], test->operands[1]) ||
	       expects_last_seen(loop, test->operands[1], test->operands[0]);
}

static bool is_carried(const struct search *search, const struct value *value)
{
	for (uint32_t i = 0; i < value->operand_count; i++)
		if (search->carried_in[value->operands[i]->id] == search->loop)
			return true;
	return is_local_access(value) || value->op == OP_CLOCK ||
	       (value->op == OP_PHI && value->block == search->loop->header);
}

/*
 * A plain load promises nothing without a fence. But if no exit looks at what earlier rounds left,
 * a change of memory is all that can end the loop. Returns false if it is known not to wait.
 */
static bool survey_loop(struct search *search)
{
	struct loop *loop = search->loop;
	bool has_fence = false;
	bool has_carried_exit = false;

	loop->only_polls = loop->header->first->op != OP_PHI;
	for (uint32_t i = loop->header->index; i <= loop->latch->index; i++) {
		const struct block *block = search->kernel->blocks.items[i];

		FOR_EACH_INSTRUCTION (value, block) {
			search->instruction_count++;
			has_fence |= value->op == OP_FENCE || value->op == OP_SLEEP;
			loop->only_polls &= value->op != OP_STORE;
			if (is_carried(search, value))
				search->carried_in[value->id] = loop;
		}
		if (!is_exit(loop, block))
			continue;
		if (ends_when_swap_succeeds(loop, block))
			return false;
		has_carried_exit |= search->carried_in[block->last->id] == loop;
	}
	search->plain_loads_poll = has_fence || !has_carried_exit;
	return true;
}

static bool passes_to_others(const struct value *value)
{
	return value->op == OP_STORE || value->op == OP_ATOMIC || value->op == OP_OFFER ||
	       value->op == OP_BARRIER_ARRIVE;
}

static bool depends_on_polling(const struct search *search, const struct value *value)
{
	bool may_be_skipped = value->block->index > search->first_polled_branch;

	for (uint32_t i = 0; i < value->operand_count; i++)
		if (search->polled_in[value->operands[i]->id] == search->loop)
			return true;
	if (may_be_skipped &&
	    (value->op == OP_PHI || passes_to_others(value) || synchronises(value)))
		return true;
	if (polls(search, value))
		return true;
	if (value->op == OP_OFFERED || value->op == OP_BARRIER_VOTES)
		return search->polled_elsewhere;
	if (value->op != OP_LOAD && value->op != OP_ATOMIC)
		return false;
	if (is_local_access(value) || value->access.space == SPACE_GENERIC)
		return search->polled_in_local_memory ||
		       (!is_local_access(value) && search->polled_elsewhere);
	return search->polled_elsewhere && others_may_change(value);
}

static void note_polled(struct search *search, const struct value *value)
{
	search->polled_in[value->id] = search->loop;
	if (value->op == OP_BRANCH)
		search->first_polled_branch = MIN(search->first_polled_branch, value->block->index);
	if (!passes_to_others(value))
		return;
	search->polled_in_local_memory |=
		accesses_memory(value) &&
		(is_local_access(value) || value->access.space == SPACE_GENERIC);
	search->polled_elsewhere |= !is_local_access(value);
}

/* Returns whether more was found to depend on polling. */
static bool sweep_loop(struct search *search)
{
	const struct loop *loop = search->loop;
	bool changed = false;

	translation_spend(search->kernel->translation, search->instruction_count);
	for (uint32_t i = loop->header->index; i <= loop->latch->index; i++)
		FOR_EACH_INSTRUCTION (value, search->kernel->blocks.items[i])
			if (search->polled_in[value->id] != loop &&
			    depends_on_polling(search, value)) {
				note_polled(search, value);
				changed = true;
			}
	return changed;
}

/* A poll may decide an exit's test, or whether and how often a round comes to that test. */
static bool has_polled_exit(const struct search *search)
{
	const struct loop *loop = search->loop;
	bool has_exit = false;

	for (uint32_t i = loop->header->index; i <= loop->latch->index; i++) {
		const struct block *block = search->kernel->blocks.items[i];

		if (!is_exit(loop, block))
			continue;
		has_exit = true;
		if (search->polled_in[block->last->id] == loop ||
		    (i > search->first_polled_branch && !dominates(block, loop->latch)) ||
		    (block->loop != loop && search->first_polled_branch != UINT32_MAX))
			return true;
	}
	return !has_exit;
}

static bool polls_beyond_block(const struct search *search)
{
	for (uint32_t i = search->loop->header->index; i <= search->loop->latch->index; i++)
		FOR_EACH_INSTRUCTION (value, search->kernel->blocks.items[i])
			if (polls(search, value) &&
			    (value->op == OP_SERVICE || value->access.space != SPACE_SHARED))
				return true;
	return false;
}

static bool loop_waits(struct search *search)
{
	if (!survey_loop(search))
		return false;
	while (!has_polled_exit(search))
		if (!sweep_loop(search))
			return false;
	return true;
}

void find_waiting_loops(struct kernel *kernel)
{
	const struct search start = {
		.kernel = kernel,
		.polled_in =
			NEW_ARRAY(kernel->translation, const struct loop *, kernel->value_count),
		.carried_in =
			NEW_ARRAY(kernel->translation, const struct loop *, kernel->value_count),
		.first_polled_branch = UINT32_MAX,
	};

	FOR_EACH_BLOCK (block, kernel) {
		struct search search = start;

		if (!is_loop_header(block))
			continue;
		search.loop = block->loop;
		block->loop->waits = loop_waits(&search);
		if (block->loop->waits && polls_beyond_block(&search))
			kernel->flags |= KERNEL_SPINS;
	}
}
