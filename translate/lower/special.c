/* Special registers, such as %tid.x. */
#include <stdlib.h>
#include <string.h>

#include "translate/lower/lower.h"

static struct value *read_thread_index(struct builder *builder)
{
	return COMPUTE(builder, DO(add), TYPE_U32, build_special(builder, SPECIAL_FIRST_THREAD),
		       build_special(builder, SPECIAL_LANE));
}

/* Take a thread's index in its block apart, for groups that may span rows. */
static struct value *split_thread_index(struct builder *builder, uint32_t axis)
{
	struct value *rest = read_thread_index(builder);

	for (uint32_t lower = 0; lower < 2; lower++) {
		struct value *size = build_special(builder, SPECIAL_BLOCK_SIZE_X + lower);
		struct value *quotient =
			COMPUTE(builder, DO(_small_quotient), TYPE_U32, rest, size);

		if (lower == axis)
			return COMPUTE(builder, DO(sub), TYPE_U32, rest,
				       COMPUTE(builder, DO(mul, lo), TYPE_U32, quotient, size));
		rest = quotient;
	}
	return rest;
}

static struct value *read_thread(struct lowering *lowering, uint32_t axis)
{
	struct builder *builder = lowering->builder;

	if (lowering->kernel->strategy.variant == VARIANT_BLOCK_ANY)
		return split_thread_index(builder, axis);
	if (axis > 0 || is_thread_form(lowering->kernel))
		return build_special(builder, SPECIAL_THREAD_X + axis);
	return COMPUTE(builder, DO(add), TYPE_U32, build_special(builder, SPECIAL_FIRST_X),
		       build_special(builder, SPECIAL_LANE));
}

struct value *read_lane(struct lowering *lowering)
{
	lowering->kernel->needed.whole_warps = true;
	return build_special(lowering->builder, SPECIAL_LANE);
}

static struct value *read_lane_mask(struct lowering *lowering, const char *relation)
{
	static const struct {
		const char *relation;
		uint32_t at_lane_zero;
		bool inverted;
	} masks[] = {
		{ "eq", 1, false },  { "ge", ~0u, false }, { "gt", ~1u, false },
		{ "lt", ~0u, true }, { "le", ~1u, true },
	};
	struct builder *builder = lowering->builder;

	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		if (strcmp(relation, masks[i].relation) != 0)
			continue;

		struct value *mask =
			COMPUTE(builder, DO(_shl), TYPE_U32,
				build_constant(builder, TYPE_U32, masks[i].at_lane_zero),
				read_lane(lowering));

		return masks[i].inverted ? COMPUTE(builder, DO(not ), TYPE_U32, mask) : mask;
	}
	return NULL;
}

/* Whether NAME is that of an element of the vector REGISTER_NAME. */
static bool is_axis_of(const char *name, const char *register_name)
{
	size_t length = strlen(register_name);

	return !strncmp(name, register_name, length) && name[length] == '.';
}

/* A launch has no clusters, so each block is one of its own. */
static bool has_single_clusters(const struct lowering *lowering)
{
	return !lowering->root->function->function.needs_clusters;
}

/* The fourth element of each is zero. */
static struct value *read_axis(struct lowering *lowering, const char *name, uint32_t axis)
{
	struct builder *builder = lowering->builder;
	bool clusters = has_single_clusters(lowering);
	struct value *value;

	if (is_axis_of(name, "%tid"))
		value = read_thread(lowering, axis % 3);
	else if (is_axis_of(name, "%ntid"))
		value = build_special(builder, SPECIAL_BLOCK_SIZE_X + axis % 3);
	else if (is_axis_of(name, "%ctaid") || (clusters && is_axis_of(name, "%clusterid")))
		value = build_special(builder, SPECIAL_BLOCK_X + axis % 3);
	else if (is_axis_of(name, "%nctaid") || (clusters && is_axis_of(name, "%nclusterid")))
		value = build_special(builder, SPECIAL_GRID_SIZE_X + axis % 3);
	else if (clusters && is_axis_of(name, "%cluster_ctaid"))
		value = build_constant(builder, TYPE_U32, 0);
	else if (clusters && is_axis_of(name, "%cluster_nctaid"))
		value = build_constant(builder, TYPE_U32, 1);
	else
		return NULL;
	return axis < 3 ? value : build_constant(builder, TYPE_U32, 0);
}

/* Whether NAME is PREFIX, a number below COUNT, and SUFFIX. */
static bool is_numbered(const char *name, const char *prefix, uint32_t count, const char *suffix)
{
	size_t length = strlen(prefix);
	char *end;

	if (strncmp(name, prefix, length) != 0 || name[length] < '0' || name[length] > '9')
		return false;
	return strtoul(name + length, &end, 10) < count && !strcmp(end, suffix);
}

/* Cooperative groups keep the state of tiles that are larger than a warp at offset_1. */
static struct value *read_reserved_offset(struct lowering *lowering, const char *which)
{
	if (is_one_of(which, "begin|0"))
		return reserved_shared_address(lowering, 0);
	if (!strcmp(which, "1"))
		return reserved_shared_address(lowering, RESERVED_SHARED_BYTES / 2);
	if (!strcmp(which, "end"))
		return reserved_shared_address(lowering, RESERVED_SHARED_BYTES);
	if (!strcmp(which, "cap"))
		return build_constant(lowering->builder, TYPE_U32, RESERVED_SHARED_BYTES);
	return NULL;
}

/* No profiler runs, no graph is launched from a kernel, and the driver sets only two %envreg. */
static struct value *read_fixed_register(struct lowering *lowering, const char *name)
{
	struct builder *builder = lowering->builder;

	if (is_numbered(name, "%envreg", 32, "") || is_numbered(name, "%pm", 8, ""))
		return build_constant(builder, TYPE_U32, 0);
	if (is_numbered(name, "%pm", 8, "_64") || !strcmp(name, "%current_graph_exec"))
		return build_constant(builder, TYPE_U64, 0);
	if (!has_single_clusters(lowering))
		return NULL;
	if (is_one_of(name, "%cluster_ctarank|%cluster_nctarank"))
		return build_constant(builder, TYPE_U32, !strcmp(name, "%cluster_nctarank"));
	return !strcmp(name, "%is_explicit_cluster") ? build_constant(builder, TYPE_PRED, 0) : NULL;
}

/* NULL if there is no such register, or we cannot give it. */
struct value *read_special_register(struct lowering *lowering, const char *name)
{
	struct builder *builder = lowering->builder;
	int axis = element_of_name(name);

	if (axis >= 0)
		return read_axis(lowering, name, (uint32_t)axis);
	if (!strcmp(name, "%laneid"))
		return read_lane(lowering);
	if (!strncmp(name, "%lanemask_", 10))
		return read_lane_mask(lowering, name + 10);
	if (!strcmp(name, "%warpid")) {
		lowering->kernel->needed.whole_warps = true;
		return build_with_constant(builder, DO(_shr), TYPE_U32, read_thread_index(builder),
					   5);
	}
	if (!strcmp(name, "%envreg1"))
		return COMPUTE(builder, DO(_high), TYPE_U64,
			       build_special(builder, SPECIAL_GRID_WORKSPACE));
	if (!strcmp(name, "%envreg2"))
		return build_zero_resize(builder, build_special(builder, SPECIAL_GRID_WORKSPACE),
					 32);
	if (is_one_of(name,
		      "%clock|%clock_hi|%clock64|%globaltimer|%globaltimer_lo|%globaltimer_hi"))
		return read_clock(builder, name);
	if (!strcmp(name, "%smid"))
		return COMPUTE(builder, DO(rem), TYPE_U32, build_special(builder, SPECIAL_BLOCK_X),
			       build_special(builder, SPECIAL_COMPUTE_UNITS));
	if (!strcmp(name, "%gridid"))
		return build_zero_resize(builder, build_special(builder, SPECIAL_GRID_ID), 64);
	if (!strcmp(name, "%nsmid"))
		return build_special(builder, SPECIAL_COMPUTE_UNITS);
	if (!strcmp(name, "%nwarpid"))
		return build_constant(builder, TYPE_U32, BLOCK_THREAD_LIMIT / WARP_SIZE);
	if (!strcmp(name, "%dynamic_smem_size"))
		return build_special(builder, SPECIAL_DYNAMIC_SHARED_BYTES);
	if (is_one_of(name, "%total_smem_size|%aggr_smem_size"))
		return build_special(builder, SPECIAL_SHARED_BYTES);
	if (!strncmp(name, "%reserved_smem_offset_", 22))
		return read_reserved_offset(lowering, name + 22);
	return read_fixed_register(lowering, name);
}
