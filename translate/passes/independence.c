/*
 * Prepare a kernel whose lanes must not be held in step: see emit/independent.c. Any subset of a
 * warp may then run any block at any time.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

/* End BLOCK with a wait for MEMBERS. VALUE and the rest move to a new block, which is returned. */
static struct block *wait_before(struct kernel *kernel, struct block *block, struct value *value,
				 struct value *members)
{
	struct builder builder = { kernel, block, NULL, value->line };
	struct block *rest = block_cut(kernel, block, value);

	build(&builder, OP_WARP_WAIT, TYPE_NONE, OPERANDS(members));
	return rest;
}

/* Each lane offers its value; when all have, each reads; when all have, they may offer again. */
static struct block *split_exchange(struct kernel *kernel, struct block *block,
				    struct value *exchange)
{
	struct builder builder = builder_before(kernel, exchange);
	struct value **offer = &exchange->operands[1];
	bool is_vote = exchange->op == OP_BALLOT;

	if (is_vote)
		*offer =
			COMPUTE(&builder, DO(selp), TYPE_U32, build_constant(&builder, TYPE_U32, 1),
				build_constant(&builder, TYPE_U32, 0), *offer);
	build(&builder, OP_OFFER, TYPE_NONE, OPERANDS(*offer));
	block = wait_before(kernel, block, exchange, exchange->operands[0]);

	builder = builder_before(kernel, exchange);
	exchange->reads_offers = true;
	*offer = build(&builder, OP_OFFERED, TYPE_U32, NO_OPERANDS);
	if (is_vote)
		*offer = build_with_constant(&builder, DO(setp, ne), TYPE_U32, *offer, 0);
	return wait_before(kernel, block, exchange->next, exchange->operands[0]);
}

/* Before SSA form: make lanes meet at each barrier and warp operation. */
void add_warp_waits(struct kernel *kernel)
{
	for (uint32_t i = 0, count = kernel->blocks.count; i < count; i++) {
		struct block *block = kernel->blocks.items[i];

		FOR_EACH_INSTRUCTION (value, block) {
			value->block = block;
			if (is_exchange(value))
				block = split_exchange(kernel, block, value);
			else if (value->op == OP_WARP_SYNC)
				block = wait_before(kernel, block, value, value->operands[0]);
			else if (value->op == OP_BARRIER_ARRIVE)
				block = wait_before(kernel, block, value,
						    value_constant(kernel, TYPE_U32, 0));
		}
	}
}

/* Whether a value is the same for a thread whenever it is computed. */
static bool *find_timeless(struct kernel *kernel)
{
	bool *timeless = NEW_ARRAY(kernel->translation, bool, kernel->value_count);

	FOR_EACH_VALUE (value, kernel) {
		timeless[value->id] = value_effect(value) == EFFECT_NONE &&
				      !(value->operation && value->operation->by_lane);
		for (uint32_t i = 0; i < value->operand_count; i++)
			timeless[value->id] &=
				!value->operands[i]->block || timeless[value->operands[i]->id];
	}
	return timeless;
}

/*
 * After SSA form: a value that leaves its block goes through a KEEP, which holds it for each lane
 * apart. Within one block the lanes do run together, so values keep their shapes there.
 */
void keep_values_by_lane(struct kernel *kernel)
{
	const bool *timeless = find_timeless(kernel);
	struct value **kept = NEW_ARRAY(kernel->translation, struct value *, kernel->value_count);

	FOR_EACH_VALUE (user, kernel)
		for (uint32_t i = 0; user->op != OP_KEEP && i < user->operand_count; i++) {
			struct value *value = user->operands[i];
			const struct block *where = user->op == OP_PHI
							    ? user->block->predecessors.items[i]
							    : user->block;

			if (!value->block || value->block == where || value->op == OP_PHI ||
			    timeless[value->id])
				continue;
			if (!kept[value->id]) {
				struct builder builder = builder_before(kernel, value->next);

				kept[value->id] =
					build(&builder, OP_KEEP, value->type, OPERANDS(value));
			}
			user->operands[i] = kept[value->id];
		}
}
