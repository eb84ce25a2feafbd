/* suld and sust: a check of the coordinates, then an ordinary access. An x counts bytes. */
#include <string.h>

#include "translate/lower/compute.h"
#include "translate/lower/descriptor.h"

struct surface_access {
	enum type type;
	uint32_t count;
	bool is_store;
	const char *boundary; /* what happens outside: "trap", "clamp" or "zero" */
	struct value *handle;
	struct value *coordinates[TEXTURE_AXES]; /* NULL for an axis that is not used */
	struct value *component_shift;		 /* turns components into bytes */
};

static struct surface_access read_access(struct lowering *lowering, uint32_t index)
{
	const char *vector = take_modifier(lowering, "v2|v4");
	struct texture_operand operand = read_texture_operand(lowering, index, TYPE_S32);
	struct surface_access access = { .type = take_type(lowering),
					 .count = vector ? (uint32_t)(vector[1] - '0') : 1,
					 .boundary = need_modifier(lowering, "trap|clamp|zero"),
					 .is_store = index == 0,
					 .handle = operand.handle };

	expect_operands(lowering, 2, 2);
	need_modifier(lowering, "b");
	take_modifier(lowering, "ca|cg|cs|cv|wb|wt");
	if (operand.geometry->is_cube || type_facts[access.type].class != CLASS_BITS)
		fail_unsupported(lowering);
	memcpy(access.coordinates, operand.coordinates, sizeof access.coordinates);
	if (operand.layer)
		access.coordinates[LAYER_AXIS] = operand.layer;
	access.component_shift = build_with_constant(
		lowering->builder, DO(and), TYPE_U32,
		LOAD_FIELD(lowering->builder, access.handle, format, 0), TEXEL_SIZE);
	return access;
}

/* The first coordinate that lies outside. Rows have no padding, so a store must fit whole. */
static struct value *load_end(struct builder *builder, const struct surface_access *access,
			      uint32_t axis)
{
	uint32_t bytes = access->is_store ? access->count * type_bytes(access->type) : 1;
	struct value *size = LOAD_FIELD(builder, access->handle, levels[0].size, axis);

	if (axis > 0)
		return size;
	size = COMPUTE(builder, DO(mul, lo), TYPE_U32, size,
		       LOAD_FIELD(builder, access->handle, channel_count, 0));
	size = COMPUTE(builder, DO(_shl), TYPE_U32, size, access->component_shift);
	size = build_with_constant(builder, DO(sub), TYPE_U32, size, bytes - 1);
	return build_with_constant(builder, DO(max), TYPE_S32, size, 0);
}

static struct value *clamp_coordinate(struct builder *builder, const struct surface_access *access,
				      uint32_t axis, struct value *end)
{
	uint32_t step = axis ? 1 : access->count * type_bytes(access->type);
	struct value *last = build_with_constant(builder, DO(sub), TYPE_U32, end, 1);

	last = build_with_constant(builder, DO(and), TYPE_U32, last, -step);
	return build_with_constant(
		builder, DO(max), TYPE_S32,
		COMPUTE(builder, DO(min), TYPE_S32, access->coordinates[axis], last), 0);
}

/* Clamp the coordinates if that is asked for, and say whether they are then inside. */
static struct value *check_coordinates(struct builder *builder, struct surface_access *access)
{
	struct value *inside = NULL;

	for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++) {
		if (!access->coordinates[axis])
			continue;

		struct value *end = load_end(builder, access, axis);

		if (!strcmp(access->boundary, "clamp"))
			access->coordinates[axis] = clamp_coordinate(builder, access, axis, end);

		struct value *within =
			COMPUTE(builder, DO(setp, lt), TYPE_U32, access->coordinates[axis], end);

		inside = inside ? COMPUTE(builder, DO(and), TYPE_PRED, inside, within) : within;
	}
	return inside;
}

static struct value *find_address(struct builder *builder, const struct surface_access *access)
{
	struct value *row = LOAD_FIELD(builder, access->handle, levels[0].start, 0);

	for (uint32_t axis = 1; axis < TEXTURE_AXES; axis++) {
		if (!access->coordinates[axis])
			continue;

		struct value *pitch =
			axis == 1 ? LOAD_FIELD(builder, access->handle, levels[0].row_pitch, 0)
				  : LOAD_FIELD(builder, access->handle, levels[0].slice_pitch, 0);

		row = COMPUTE(
			builder, DO(add), TYPE_U32, row,
			COMPUTE(builder, DO(mul, lo), TYPE_U32, access->coordinates[axis], pitch));
	}
	row = COMPUTE(builder, DO(_shl), TYPE_U64, build_zero_resize(builder, row, 64),
		      build_zero_resize(builder, access->component_shift, 64));
	row = COMPUTE(builder, DO(add), TYPE_U64, load_texels(builder, access->handle), row);
	return index_address(builder, row, access->coordinates[0], 1);
}

/* Go on with the threads that are inside. Returns the block where the others rejoin them. */
static struct block *enter_surface(struct lowering *lowering, struct surface_access *access)
{
	bool traps = !strcmp(access->boundary, "trap");
	struct block *after = block_create(lowering->kernel);
	struct block *outside = traps ? block_create(lowering->kernel) : after;
	struct block *inside = block_create(lowering->kernel);

	build_branch(lowering->builder, check_coordinates(lowering->builder, access), inside,
		     outside);
	if (traps) {
		start_block(lowering, outside);
		build_fault(lowering, FAULT_OUTSIDE_SURFACE);
		build_jump(lowering->builder, after);
	}
	start_block(lowering, inside);
	return after;
}

void lower_surface_load(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct surface_access access = read_access(lowering, 1);
	const struct operand *targets =
		operand_elements(lowering, operand_at(lowering, 0), access.count);

	for (uint32_t i = 0; i < access.count; i++)
		write_operand(lowering, &targets[i], access.type,
			      build_constant(builder, access.type, 0));

	struct block *after = enter_surface(lowering, &access);
	struct address first = { SPACE_GLOBAL, find_address(builder, &access) };

	for (uint32_t i = 0; i < access.count; i++)
		write_operand(lowering, &targets[i], access.type,
			      build_load(builder,
					 address_after(builder, first, i * type_bytes(access.type)),
					 access.type));
	continue_in(lowering, after);
}

void lower_surface_store(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct surface_access access = read_access(lowering, 0);
	const struct operand *sources =
		operand_elements(lowering, operand_at(lowering, 1), access.count);
	struct block *after = enter_surface(lowering, &access);
	struct address first = { SPACE_GLOBAL, find_address(builder, &access) };

	for (uint32_t i = 0; i < access.count; i++)
		build_store(builder, address_after(builder, first, i * type_bytes(access.type)),
			    read_operand(lowering, &sources[i], access.type));
	continue_in(lowering, after);
}
