/*
 * Remove the blocks that lowering leaves around labels and calls: those that cannot be reached,
 * those that only jump, and those that only continue their one predecessor. Runs before SSA form.
 */
#include "translate/passes/passes.h"

/* Enough for real chains; an endless loop of jumps must still end. */
enum {
	JUMP_CHAIN_LIMIT = 16
};

void link_blocks(struct kernel *kernel)
{
	struct translation *translation = kernel->translation;
	bool *reached = NEW_ARRAY(translation, bool, kernel->blocks.count);
	block_list stack = { 0 };
	uint32_t kept = 0;

	reached[0] = true;
	APPEND(translation, &stack, kernel->blocks.items[0]);
	while (stack.count) {
		const struct block *block = stack.items[--stack.count];

		for (uint32_t i = 0; i < block->successor_count; i++) {
			if (!reached[block->successors[i]->index])
				APPEND(translation, &stack, block->successors[i]);
			reached[block->successors[i]->index] = true;
		}
	}

	FOR_EACH_BLOCK (block, kernel) {
		if (!reached[block->index])
			continue;
		block->index = kept;
		block->predecessors.count = 0;
		kernel->blocks.items[kept++] = block;
	}
	kernel->blocks.count = kept;

	FOR_EACH_BLOCK (block, kernel)
		for (uint32_t i = 0; i < block->successor_count; i++)
			APPEND(translation, &block->successors[i]->predecessors, block);
}

static void skip_jumps(struct block *block)
{
	struct block **successors = block->successors;

	for (uint32_t i = 0; i < block->successor_count; i++)
		for (int step = 0; step < JUMP_CHAIN_LIMIT && successors[i]->first->op == OP_JUMP;
		     step++)
			successors[i] = successors[i]->successors[0];

	if (block->successor_count == 2 && successors[0] == successors[1]) {
		block->last->op = OP_JUMP;
		block->last->operand_count = 0;
		block->successor_count = 1;
	}
}

static bool only_continues(const struct block *block)
{
	return block->predecessors.count == 1 && block->predecessors.items[0]->last->op == OP_JUMP;
}

static void absorb_successors(struct block *block)
{
	while (block->last->op == OP_JUMP && block->successors[0]->predecessors.count == 1) {
		struct block *next = block->successors[0];

		value_remove(block->last);
		FOR_EACH_INSTRUCTION (value, next)
			value_insert(value, block, NULL);
		block->successors[0] = next->successors[0];
		block->successors[1] = next->successors[1];
		block->successor_count = next->successor_count;
	}
}

void tidy_blocks(struct kernel *kernel)
{
	block_list heads = { 0 };

	link_blocks(kernel);
	FOR_EACH_BLOCK (block, kernel)
		skip_jumps(block);
	link_blocks(kernel);

	FOR_EACH_BLOCK (block, kernel)
		if (!only_continues(block))
			APPEND(kernel->translation, &heads, block);
	FOR_EACH (head, &heads)
		absorb_successors(head);
	link_blocks(kernel);
}
