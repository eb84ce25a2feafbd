/*
 * Find how each value differs between the lanes of a group, and where lanes wait for each other.
 *
 * A group runs its blocks in order. When a branch sends lanes both ways, those bound for the later
 * block wait there, and the group always goes on with the first block that has lanes. The blocks
 * where lanes may wait are the "thread frontiers" of Diamos and others, "SIMD Re-Convergence at
 * Thread Frontiers", and they flow along the edges that a group really takes, as in Moll and Hack,
 * "Partial Control-Flow Linearization". A phi in such a block is varying, since its lanes came by
 * different edges or in different iterations. Any other branch stays a plain scalar branch.
 *
 * Needs loop-closed SSA form and known zeros. Changes no instruction.
 */
#include <string.h>

#include "translate/passes/passes.h"
#include "translate/passes/shapes.h"

/* A chain of a loop's phis turns varying one link in each sweep. Past this, all are taken to be. */
enum {
	PRECISE_SWEEPS = 200
};

struct analysis {
	struct kernel *kernel;
	bool *is_varying_phi;
	bool changed;
};

/* It gives LEFT itself if RIGHT adds nothing. */
static const struct frontier *unite(struct translation *translation, const struct frontier *left,
				    const struct frontier *right)
{
	const struct frontier *whole = left;
	block_list front = { 0 };
	bool grew = false;

	while (left && right && left != right) {
		uint32_t first = MIN(left->block->index, right->block->index);

		translation_spend(translation, 1);
		grew |= first != left->block->index;
		APPEND(translation, &front,
		       first == left->block->index ? left->block : right->block);
		left = first == left->block->index ? left->rest : left;
		right = first == right->block->index ? right->rest : right;
	}
	if (!grew && (left || !right))
		return whole;

	const struct frontier *result = left ? left : right;

	while (front.count) {
		struct frontier *node = NEW(translation, struct frontier);

		*node = (struct frontier){ front.items[--front.count], result };
		result = node;
	}
	return result;
}

static const struct frontier *add_waiting(struct analysis *analysis,
					  const struct frontier *frontier, const struct block *from,
					  struct block *target)
{
	struct frontier *node = NEW(analysis->kernel->translation, struct frontier);

	node->block = target;
	target->waits_from =
		target->is_waiting ? MIN(target->waits_from, from->index + 1) : from->index + 1;
	target->is_waiting = true;
	return unite(analysis->kernel->translation, frontier, node);
}

/* Follow the group from FROM, with its lanes bound for TARGET and others waiting in FRONTIER. */
static void follow_edge(struct analysis *analysis, const struct block *from, struct block *target,
			const struct frontier *frontier)
{
	if (target && is_bare_return(target))
		target = NULL;
	if (target && frontier && frontier->block->index < target->index)
		frontier = add_waiting(analysis, frontier, from, target);
	if (frontier && (!target || frontier->block->index <= target->index)) {
		target = frontier->block;
		frontier = frontier->rest;
	}
	if (!target)
		return;

	frontier = unite(analysis->kernel->translation, target->frontier, frontier);
	if (target->index <= from->index && frontier != target->frontier) {
		/* Lanes that have left a loop wait through its later iterations too. */
		for (const struct frontier *node = frontier; node; node = node->rest)
			node->block->waits_from = MIN(node->block->waits_from, target->index);
		analysis->changed = true;
	}
	target->frontier = frontier;
}

static void follow_edges(struct analysis *analysis, struct block *block)
{
	const struct frontier *frontier = block->frontier;

	block->is_divergent = block->last->op == OP_BRANCH &&
			      block->last->operands[0]->shape.kind != SHAPE_UNIFORM;
	if (block->is_divergent) {
		struct block *later = block->successors[later_successor(block)];

		if (!is_bare_return(later))
			frontier = add_waiting(analysis, frontier, block, later);
		follow_edge(analysis, block, block->successors[1 - later_successor(block)],
			    frontier);
	} else {
		for (uint32_t i = 0; i < MAX(block->successor_count, 1); i++)
			follow_edge(analysis, block,
				    i < block->successor_count ? block->successors[i] : NULL,
				    frontier);
	}
	/* The group may find no lanes here, or send none on. It then goes to the next that wait. */
	if (block->is_waiting || block->is_divergent)
		follow_edge(analysis, block, NULL, frontier);
	block->next_waiting = frontier ? frontier->block : NULL;
}

static bool operands_agree(const struct value *phi, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++)
		if (!same_shape(&phi->operands[0]->shape, &phi->operands[i]->shape))
			return false;
	return phi->operands[0]->shape.kind == SHAPE_UNIFORM || type_is_integer(phi->type);
}

/* A loop's phi is taken to keep the shape that it enters with, until its latch shows otherwise. */
static struct shape phi_shape(const struct analysis *analysis, const struct value *phi)
{
	struct shape shape = phi->operands[0]->shape;

	if (phi->block->is_waiting || analysis->kernel->strategy.independent_lanes ||
	    analysis->is_varying_phi[phi->id] ||
	    !operands_agree(phi, is_loop_header(phi->block) ? 1 : phi->operand_count))
		return (struct shape){ .kind = SHAPE_VARYING };
	shape.low_zeros = 0;
	return shape;
}

static void check_loop_phis(struct analysis *analysis, const struct block *header)
{
	FOR_EACH_PHI (phi, header) {
		if (phi->shape.kind == SHAPE_VARYING || operands_agree(phi, phi->operand_count))
			continue;
		analysis->is_varying_phi[phi->id] = true;
		analysis->changed = true;
	}
}

static void visit_block(struct analysis *analysis, struct block *block)
{
	FOR_EACH_INSTRUCTION (value, block)
		value->shape = value->op == OP_PHI ? phi_shape(analysis, value)
						   : compute_shape(analysis->kernel, value);
	follow_edges(analysis, block);
	if (block->loop && block->loop->latch == block)
		check_loop_phis(analysis, block->loop->header);
}

/* In the thread form, the group is the whole block. */
static void set_special_shapes(struct kernel *kernel)
{
	for (enum special special = 0; special < SPECIAL_COUNT; special++) {
		struct value *value = kernel->specials[special];

		if (value && is_thread_form(kernel) &&
		    special_facts[special].extent != EXTENT_BLOCK)
			value->shape = (struct shape){ .kind = SHAPE_VARYING };
		else if (value && special == SPECIAL_LANE && kernel->lanes > 1)
			value->shape =
				(struct shape){ .kind = SHAPE_LINEAR, .low_zeros = 64, .scale = 1 };
	}
}

void find_uniformity(struct kernel *kernel)
{
	struct translation *translation = kernel->translation;
	struct analysis analysis = {
		.kernel = kernel,
		.is_varying_phi = NEW_ARRAY(translation, bool, kernel->value_count),
	};
	uint32_t sweeps = 0;

	set_special_shapes(kernel);
	do {
		if (sweeps++ == PRECISE_SWEEPS)
			memset(analysis.is_varying_phi, true, kernel->value_count);
		translation_spend(translation, kernel->value_count);
		analysis.changed = false;
		FOR_EACH_BLOCK (block, kernel)
			visit_block(&analysis, block);
	} while (analysis.changed);
}
