/*
 * Work round a fault of ptxas. When only some threads step a loop's counter in an iteration, it may
 * still keep that counter once for the whole warp, in a uniform register: the loop then ends early,
 * or never. So each such value starts with a zero mixed in that seems to differ between threads.
 *
 * Needs find_uniformity, and keeps its results.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

/* By value: whether it depends on which way its thread went at a divergent branch. */
static bool *find_merged_values(const struct kernel *kernel)
{
	bool *is_merged = NEW_ARRAY(kernel->translation, bool, kernel->value_count);

	FOR_EACH_VALUE (value, kernel) {
		if (value->op == OP_PHI && is_loop_header(value->block))
			continue;
		is_merged[value->id] = value->op == OP_PHI && value->block->is_waiting;
		for (uint32_t i = 0; i < value->operand_count; i++)
			is_merged[value->id] |= is_merged[value->operands[i]->id];
	}
	return is_merged;
}

static void disguise_start(struct kernel *kernel, struct value *phi)
{
	struct builder builder = builder_before(kernel, phi->block->predecessors.items[0]->last);
	struct value *zero = build_special(&builder, SPECIAL_HIDDEN_ZERO);
	enum type type = type_plain(phi->type);

	if (type == TYPE_PRED)
		zero = build_with_constant(&builder, DO(setp, ne), TYPE_U32, zero, 0);
	else
		zero = build_zero_resize(&builder, zero, type_bits(type));
	phi->operands[0] = COMPUTE(&builder, DO(xor), type, phi->operands[0], zero);
}

void disguise_divergent_counters(struct kernel *kernel)
{
	const bool *is_merged = find_merged_values(kernel);

	FOR_EACH_BLOCK (block, kernel)
		FOR_EACH_PHI (phi, block)
			if (is_loop_header(block) && is_merged[phi->operands[1]->id])
				disguise_start(kernel, phi);
}
