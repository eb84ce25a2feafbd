/* Disjoint sets of numbers. */
#include "translate/passes/passes.h"

uint32_t *make_sets(struct translation *translation, uint32_t count)
{
	uint32_t *sets = NEW_ARRAY(translation, uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		sets[i] = i;
	return sets;
}

uint32_t set_of(uint32_t *sets, uint32_t member)
{
	while (sets[member] != member)
		member = sets[member] = sets[sets[member]];
	return member;
}

void join_sets(uint32_t *sets, uint32_t left, uint32_t right)
{
	left = set_of(sets, left);
	right = set_of(sets, right);
	sets[MAX(left, right)] = MIN(left, right);
}
