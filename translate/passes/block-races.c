/*
 * Find the accesses to global memory by which blocks may race: one block reads what another writes.
 * Threads that address an array by both their block and their place in it are taken to share it
 * out. So are those of a kernel that waits or has a fence, which orders its blocks by itself.
 *
 * Needs what footprints.h does, and find_waiting_loops. Changes no instruction.
 */
#include "translate/passes/footprints.h"
#include "translate/passes/passes.h"

/* What a value is computed from. */
enum source {
	FROM_BLOCK = 1 << 0,
	FROM_THREAD = 1 << 1,
	SOURCE_SETS = 1 << 2,
};

/* By the set of sources of the address, the one address that is read or written, or `several`. */
struct array_uses {
	uint32_t array;
	const struct value *addresses[2][SOURCE_SETS];
};

typedef LIST(struct array_uses) uses_list;

static const struct value several;

static uint8_t sources_of(const uint8_t *sources, const struct value *value)
{
	if (value->op != OP_SPECIAL)
		return sources[value->id];
	if (value->special >= SPECIAL_BLOCK_X && value->special <= SPECIAL_BLOCK_Z)
		return FROM_BLOCK;
	return special_facts[value->special].extent == EXTENT_BLOCK ? 0 : FROM_THREAD;
}

static const uint8_t *find_sources(const struct kernel *kernel)
{
	uint8_t *sources = NEW_ARRAY(kernel->translation, uint8_t, kernel->value_count);

	FOR_EACH_VALUE (value, kernel) {
		if (value->op == OP_ATOMIC)
			sources[value->id] = FROM_BLOCK | FROM_THREAD;
		for (uint32_t i = 0; i < value->operand_count; i++)
			sources[value->id] |= sources_of(sources, value->operands[i]);
	}
	return sources;
}

static bool is_in_named_array(const struct value *value)
{
	return leaves_footprint(value) && value->access.space != SPACE_SHARED &&
	       value->access.array != ARRAY_UNKNOWN;
}

static struct array_uses *uses_of(struct translation *translation, uses_list *list, uint32_t array)
{
	translation_spend(translation, list->count);
	for (uint32_t i = 0; i < list->count; i++)
		if (list->items[i].array == array)
			return &list->items[i];
	APPEND(translation, list, (struct array_uses){ .array = array });
	return &list->items[list->count - 1];
}

static bool meets_other_block(const struct array_uses *uses, const struct value *access,
			      uint8_t own)
{
	for (uint32_t other = 0; other < SOURCE_SETS; other++) {
		const struct value *address = uses->addresses[access->op == OP_LOAD][other];

		if (address && (!(own & other & FROM_BLOCK) ||
				(!((own | other) & FROM_THREAD) && address != access->operands[0])))
			return true;
	}
	return false;
}

void find_races_between_blocks(const struct kernel *kernel, bool *may_race)
{
	const uint8_t *sources = find_sources(kernel);
	value_list accesses = { 0 };
	uses_list list = { 0 };

	if (!kernel->specials[SPECIAL_BLOCK_X] && !kernel->specials[SPECIAL_BLOCK_Y] &&
	    !kernel->specials[SPECIAL_BLOCK_Z])
		return;
	FOR_EACH_VALUE (value, kernel) {
		if ((kernel->flags & KERNEL_SPINS) || (value->op == OP_FENCE && value->bits))
			return;
		if (is_in_named_array(value))
			APPEND(kernel->translation, &accesses, value);
	}
	FOR_EACH (access, &accesses) {
		const struct value *address = access->operands[0];
		const struct value **known =
			&uses_of(kernel->translation, &list, access->access.array)
				 ->addresses[access->op != OP_LOAD][sources_of(sources, address)];

		*known = !*known || *known == address ? address : &several;
	}
	FOR_EACH (access, &accesses)
		may_race[access->id] =
			meets_other_block(uses_of(kernel->translation, &list, access->access.array),
					  access, sources_of(sources, access->operands[0]));
}
