/*
 * Find each block's immediate dominator, as Cooper, Harvey and Kennedy do in "A Simple, Fast
 * Dominance Algorithm". After order_blocks, one sweep is enough.
 */
#include "translate/passes/passes.h"

static struct block *common_dominator(struct translation *translation, struct block *left,
				      struct block *right)
{
	while (left != right) {
		translation_spend(translation, 1);
		if (left->index > right->index)
			left = left->dominator;
		else
			right = right->dominator;
	}
	return left;
}

/* Give each block a range of numbers that holds the ranges of those it dominates. */
static void number_tree(struct kernel *kernel)
{
	uint32_t *sizes = NEW_ARRAY(kernel->translation, uint32_t, kernel->blocks.count);

	for (uint32_t i = kernel->blocks.count; i-- > 1;)
		sizes[kernel->blocks.items[i]->dominator->index] += sizes[i] + 1;

	/* dominance_last grows as children take their ranges. */
	FOR_EACH_BLOCK (block, kernel) {
		if (!block->dominator)
			continue;
		block->dominance_first = block->dominance_last =
			block->dominator->dominance_last + 1;
		block->dominator->dominance_last += sizes[block->index] + 1;
	}
}

void find_dominators(struct kernel *kernel)
{
	FOR_EACH_BLOCK (block, kernel) {
		/* Last first, so that a long run of early exits is walked only once. */
		for (uint32_t i = block->predecessors.count; i--;) {
			struct block *predecessor = block->predecessors.items[i];

			if (predecessor->index < block->index)
				block->dominator =
					block->dominator
						? common_dominator(kernel->translation,
								   block->dominator, predecessor)
						: predecessor;
		}
	}
	number_tree(kernel);
}
