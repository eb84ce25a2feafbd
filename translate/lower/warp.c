/* Operations across a warp, each built from the four exchanges of the IR. */
#include <string.h>

#include "translate/lower/lower.h"

/* The member mask, which is operand INDEX. Before sm_70 there is none, and it is the active lanes.
 */
static struct value *read_members(struct lowering *lowering, uint32_t index)
{
	bool has_mask = take_modifier(lowering, "sync");

	lowering->kernel->needed.whole_warps = true;
	expect_operands(lowering, index + has_mask, index + has_mask);
	if (has_mask)
		return read_at(lowering, index, TYPE_U32);
	lowering->kernel->is_in_lockstep |= strcmp(lowering->mnemonic.name, "activemask") != 0;
	return build(lowering->builder, OP_ACTIVE_MASK, TYPE_U32, NO_OPERANDS);
}

void lower_active_mask(struct lowering *lowering)
{
	if (take_type(lowering) != TYPE_B32)
		fail_unsupported(lowering);
	write_result(lowering, TYPE_U32, read_members(lowering, 1));
}

/* The lane that a shuffle reads, as the PTX manual computes it. */
static struct value *source_lane(struct lowering *lowering, const char *mode,
				 struct value **in_range)
{
	struct builder *builder = lowering->builder;
	struct value *lane = read_lane(lowering);
	struct value *distance =
		build_with_constant(builder, DO(and), TYPE_U32, read_at(lowering, 2, TYPE_U32), 31);
	struct value *control = read_at(lowering, 3, TYPE_U32);
	struct value *segment = build_with_constant(
		builder, DO(and), TYPE_U32,
		build_with_constant(builder, DO(_shr), TYPE_U32, control, 8), 31);
	struct value *within = build_with_constant(builder, DO(xor), TYPE_U32, segment, 31);
	struct value *first = COMPUTE(builder, DO(and), TYPE_U32, lane, segment);
	struct value *bound = COMPUTE(builder, DO(or), TYPE_U32, first,
				      COMPUTE(builder, DO(and), TYPE_U32, control, within));
	struct value *source;

	if (!strcmp(mode, "up"))
		source = COMPUTE(builder, DO(sub), TYPE_U32, lane, distance);
	else if (!strcmp(mode, "down"))
		source = COMPUTE(builder, DO(add), TYPE_U32, lane, distance);
	else if (!strcmp(mode, "bfly"))
		source = COMPUTE(builder, DO(xor), TYPE_U32, lane, distance);
	else
		source = COMPUTE(builder, DO(or), TYPE_U32, first,
				 COMPUTE(builder, DO(and), TYPE_U32, distance, within));

	*in_range = COMPUTE(builder, !strcmp(mode, "up") ? DO(setp, ge) : DO(setp, le), TYPE_S32,
			    source, bound);
	return COMPUTE(builder, DO(selp), TYPE_U32, source, lane, *in_range);
}

void lower_shuffle(struct lowering *lowering)
{
	const char *mode = need_modifier(lowering, "up|down|bfly|idx");
	struct value *members = read_members(lowering, 4);
	struct value *in_range;

	if (take_type(lowering) != TYPE_B32)
		fail_unsupported(lowering);

	struct value *value = read_at(lowering, 1, TYPE_U32);
	struct value *source = source_lane(lowering, mode, &in_range);

	if (lowering->kernel->strategy.variant == VARIANT_THREAD_PTX) {
		value = build(lowering->builder, OP_PERMUTE, TYPE_U32,
			      OPERANDS(members, value, read_at(lowering, 2, TYPE_U32),
				       read_at(lowering, 3, TYPE_U32)));
		value->ptx = mode;
	} else {
		value = build(lowering->builder, OP_PERMUTE, TYPE_U32,
			      OPERANDS(members, value, source));
	}
	write_operand(lowering, write_paired_predicate(lowering, in_range), TYPE_U32, value);
}

static struct value *ballot(struct builder *builder, struct value *members, struct value *predicate)
{
	return COMPUTE(builder, DO(and), TYPE_U32, members,
		       build(builder, OP_BALLOT, TYPE_U32, OPERANDS(members, predicate)));
}

static struct value *nobody_votes(struct builder *builder, struct value *members,
				  struct value *predicate)
{
	return build_with_constant(builder, DO(setp, eq), TYPE_U32,
				   ballot(builder, members, predicate), 0);
}

void lower_vote(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	const char *mode = need_modifier(lowering, "all|any|uni|ballot");
	struct value *members = read_members(lowering, 2);
	enum type type = take_type(lowering);
	struct value *yes = read_at(lowering, 1, TYPE_PRED);
	struct value *no = COMPUTE(builder, DO(not ), TYPE_PRED, yes);
	struct value *result;

	if (type != (!strcmp(mode, "ballot") ? TYPE_B32 : TYPE_PRED))
		fail_unsupported(lowering);
	if (!strcmp(mode, "ballot")) {
		result = ballot(builder, members, yes);
	} else if (!strcmp(mode, "any")) {
		result = COMPUTE(builder, DO(not ), TYPE_PRED, nobody_votes(builder, members, yes));
	} else {
		result = nobody_votes(builder, members, no);
		if (!strcmp(mode, "uni"))
			result = COMPUTE(builder, DO(or), TYPE_PRED, result,
					 nobody_votes(builder, members, yes));
	}
	write_result(lowering, type, result);
}

static struct value *matching_lanes(struct builder *builder, struct value *members,
				    struct value *value)
{
	struct value *lanes = build(builder, OP_MATCH, TYPE_U32,
				    OPERANDS(members, build_zero_resize(builder, value, 32)));

	if (type_bits(value->type) == 32)
		return lanes;
	return COMPUTE(
		builder, DO(and), TYPE_U32, lanes,
		matching_lanes(builder, members, COMPUTE(builder, DO(_high), TYPE_U64, value)));
}

void lower_match(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	const char *mode = need_modifier(lowering, "any|all");
	struct value *members = read_members(lowering, 2);
	enum type type = take_type(lowering);

	if (type != TYPE_B32 && type != TYPE_B64)
		fail_unsupported(lowering);

	struct value *lanes = matching_lanes(builder, members, read_at(lowering, 1, type));

	if (!strcmp(mode, "any")) {
		write_result(lowering, TYPE_U32, lanes);
		return;
	}

	struct value *everyone = ballot(builder, members, build_constant(builder, TYPE_PRED, 1));
	struct value *all_equal = COMPUTE(builder, DO(setp, eq), TYPE_U32, lanes, everyone);

	write_operand(lowering, write_paired_predicate(lowering, all_equal), TYPE_U32,
		      COMPUTE(builder, DO(selp), TYPE_U32, lanes,
			      build_constant(builder, TYPE_U32, 0), all_equal));
}

void lower_reduce(struct lowering *lowering)
{
	static const char *const names[] = { "add", "and", "or", "xor", "min", "max" };
	const char *name = need_modifier(lowering, "add|and|or|xor|min|max");
	struct value *members = read_members(lowering, 2);
	enum type type = take_type(lowering);
	enum reduction how = REDUCTION_ADD;

	if (!type_is_integer(type) || type_bits(type) != 32)
		fail_unsupported(lowering);
	while (strcmp(names[how], name) != 0)
		how++;
	if (how >= REDUCTION_MIN && type_is_signed(type))
		how = how == REDUCTION_MIN ? REDUCTION_SIGNED_MIN : REDUCTION_SIGNED_MAX;

	struct value *result = build(lowering->builder, OP_REDUCE, TYPE_U32,
				     OPERANDS(members, read_at(lowering, 1, type)));

	result->bits = how;
	write_result(lowering, type, result);
}

/* The lowest member is elected. */
void lower_elect(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct value *members = read_members(lowering, 1);
	struct value *present = ballot(builder, members, build_constant(builder, TYPE_PRED, 1));
	struct value *leader =
		COMPUTE(builder, DO(clz), TYPE_B32, COMPUTE(builder, DO(brev), TYPE_B32, present));
	struct value *elected =
		COMPUTE(builder, DO(setp, eq), TYPE_U32, leader, read_lane(lowering));

	write_operand(lowering, write_paired_predicate(lowering, elected), TYPE_U32, leader);
}
