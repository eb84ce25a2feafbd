/* Which registers a subroutine needs after each of its calls, by the usual backward data flow. */
#include "translate/lower/subroutine.h"

struct liveness {
	struct block *const *blocks;
	uint32_t first_block;
	uint32_t block_count;
	uint32_t words;		    /* in one set of registers */
	uint64_t *live_in;	    /* a set for each block */
	const struct block **after; /* for a block that calls: where the call comes back */
};

static uint64_t *live_into(const struct liveness *liveness, const struct block *block)
{
	uint32_t place = block->index - liveness->first_block;

	return place < liveness->block_count ? &liveness->live_in[(size_t)place * liveness->words]
					     : NULL;
}

static void add_live_into(const struct liveness *liveness, const struct block *block,
			  uint64_t *live)
{
	const uint64_t *more = block ? live_into(liveness, block) : NULL;

	for (uint32_t i = 0; more && i < liveness->words; i++)
		live[i] |= more[i];
}

/* Returns whether more became live. LIVE is room for one set, all zero, and is left so. */
static bool update_block(const struct liveness *liveness, uint32_t place, uint64_t *live)
{
	const struct block *block = liveness->blocks[place];
	uint64_t *known = live_into(liveness, block);
	bool changed = false;

	for (uint32_t i = 0; !liveness->after[place] && i < block->successor_count; i++)
		add_live_into(liveness, block->successors[i], live);
	for (const struct value *value = block->last; value; value = value->previous) {
		if (value->op == OP_GET)
			live[value->reg->id / 64] |= UINT64_C(1) << value->reg->id % 64;
		else if (value->op == OP_SET)
			live[value->reg->id / 64] &= ~(UINT64_C(1) << value->reg->id % 64);
	}
	/* What a call sets is the callee's: the caller's own value is saved first, and lives on. */
	add_live_into(liveness, liveness->after[place], live);
	for (uint32_t i = 0; i < liveness->words; i++) {
		changed |= known[i] != live[i];
		known[i] = live[i];
		live[i] = 0;
	}
	return changed;
}

static struct liveness find_liveness(const struct kernel *kernel, const call_site_list *calls,
				     uint32_t first_block)
{
	struct translation *translation = kernel->translation;
	struct liveness liveness = {
		.blocks = kernel->blocks.items + first_block,
		.first_block = first_block,
		.block_count = kernel->blocks.count - first_block,
		.words = (uint32_t)divide_up(kernel->registers.count, 64),
	};
	uint64_t *live = NEW_ARRAY(translation, uint64_t, liveness.words);

	liveness.live_in =
		NEW_ARRAY(translation, uint64_t, (size_t)liveness.block_count * liveness.words);
	liveness.after = NEW_ARRAY(translation, const struct block *, liveness.block_count);
	FOR_EACH (site, calls)
		liveness.after[site.saving->index - liveness.first_block] = site.returning;
	for (bool changed = true; changed;) {
		changed = false;
		translation_spend(translation, (uint64_t)liveness.block_count * liveness.words);
		for (uint32_t place = liveness.block_count; place--;)
			changed |= update_block(&liveness, place, live);
	}
	return liveness;
}

static struct address slot_address(struct lowering *lowering, struct builder *builder,
				   uint64_t offset)
{
	return (struct address){
		SPACE_LOCAL, build_with_constant(builder, DO(add), TYPE_U32,
						 build_get(builder, lowering->stack.frame), offset)
	};
}

static void save_register(struct lowering *lowering, const struct call_site *site,
			  struct ir_register *reg, uint64_t offset)
{
	struct builder before = builder_before(lowering->kernel, site->saving->first);
	struct builder after = builder_before(lowering->kernel, site->returning->last);
	struct value *value = build_get(&before, reg);
	bool is_predicate = reg->type == TYPE_PRED;

	if (is_predicate)
		value = COMPUTE(&before, DO(selp), TYPE_U32, build_constant(&before, TYPE_U32, 1),
				build_constant(&before, TYPE_U32, 0), value);
	build_store(&before, slot_address(lowering, &before, offset), value);

	value = build_load(&after, slot_address(lowering, &after, offset), value->type);
	build_set(&after, reg,
		  is_predicate ? build_with_constant(&after, DO(setp, ne), TYPE_U32, value, 0)
			       : value);
}

/* These belong to the thread, and not to one call. */
static bool outlasts_calls(const struct lowering *lowering, const struct ir_register *reg)
{
	FOR_EACH (carrier, &lowering->carriers[reg->type])
		if (carrier == reg)
			return true;
	return reg->is_in_module || reg == lowering->stack.frame || reg == lowering->stack.top ||
	       reg == lowering->last_error;
}

/* Save those that take BYTES each, from OFFSET on. Returns where they end. */
static uint64_t save_registers_of_size(struct lowering *lowering, const struct call_site *site,
				       const uint64_t *live, uint32_t bytes, uint64_t offset)
{
	FOR_EACH (reg, &lowering->kernel->registers) {

		if (!(live[reg->id / 64] >> reg->id % 64 & 1) || outlasts_calls(lowering, reg) ||
		    MAX(type_bytes(reg->type), sizeof(uint32_t)) != bytes)
			continue;
		save_register(lowering, site, reg, offset);
		offset += bytes;
	}
	return offset;
}

/* A register that is not set on every path would seem to keep its value from an earlier call. */
static void clear_unset_registers(struct lowering *lowering, const struct liveness *liveness)
{
	struct kernel *kernel = lowering->kernel;
	const struct block *entry = liveness->blocks[0];
	const uint64_t *live = live_into(liveness, entry);
	struct builder builder = builder_before(kernel, entry->first);

	FOR_EACH (reg, &kernel->registers) {

		if ((live[reg->id / 64] >> reg->id % 64 & 1) && !outlasts_calls(lowering, reg))
			build_set(&builder, reg, build_constant(&builder, reg->type, 0));
	}
}

void save_live_registers(struct lowering *lowering, const call_site_list *calls,
			 uint32_t first_block)
{
	struct liveness liveness = find_liveness(lowering->kernel, calls, first_block);

	clear_unset_registers(lowering, &liveness);
	FOR_EACH (site, calls) {
		const uint64_t *live = live_into(&liveness, site.restoring);
		uint64_t end = site.frame_end;

		end = save_registers_of_size(lowering, &site, live, sizeof(uint64_t), end);
		end = save_registers_of_size(lowering, &site, live, sizeof(uint32_t), end);
		site.stack_step->bits = end;
	}
}
