#include "translate/lower/descriptor.h"

static const struct geometry geometries[] = {
	{ "1d", 1, false, false },  { "2d", 2, false, false }, { "3d", 3, false, false },
	{ "a1d", 1, true, false },  { "a2d", 2, true, false }, { "cube", 3, false, true },
	{ "acube", 3, true, true },
};

static const struct geometry *take_geometry(struct lowering *lowering)
{
	for (size_t i = 0; i < ARRAY_SIZE(geometries); i++)
		if (take_modifier(lowering, geometries[i].name))
			return &geometries[i];
	fail_unsupported(lowering);
}

static const struct operand *leading_items(struct lowering *lowering, const struct operand *vector,
					   uint32_t count)
{
	if (vector->kind == OPERAND_VECTOR)
		count = MAX(count, vector->items.count);
	return operand_elements(lowering, vector, count);
}

void read_leading_items(struct lowering *lowering, const struct operand *vector, uint32_t count,
			enum type type, struct value **items)
{
	const struct operand *operands = leading_items(lowering, vector, count);

	for (uint32_t i = 0; i < count; i++)
		items[i] = read_operand(lowering, &operands[i], type);
}

static const struct operand *bracketed_items(struct lowering *lowering, uint32_t index,
					     uint32_t count)
{
	const struct operand *operand = operand_at(lowering, index);

	if (operand->kind == OPERAND_ADDRESS && operand->items.count == 3)
		fail_statement(lowering, "a separate sampler is not supported");
	if (operand->kind != OPERAND_ADDRESS || operand->items.count != count)
		fail_statement(lowering, "expected a texture or a surface in brackets");
	return operand->items.items;
}

static struct value *read_handle(struct lowering *lowering, const struct operand *operand)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->variable.space == SPACE_PARAM)
		fail_statement(lowering, "a reference that is a parameter is not supported");
	return read_operand(lowering, operand, TYPE_U64);
}

struct texture_operand read_texture_operand(struct lowering *lowering, uint32_t index,
					    enum type coordinate_type)
{
	const struct geometry *geometry = take_geometry(lowering);
	const struct operand *items = bracketed_items(lowering, index, 2);
	const struct operand *next = leading_items(
		lowering, &items[1], geometry->is_layered + geometry->coordinate_count);
	struct texture_operand operand = { .geometry = geometry,
					   .handle = read_handle(lowering, &items[0]) };

	if (geometry->is_layered)
		operand.layer = read_operand(lowering, next++, TYPE_U32);
	for (uint32_t axis = 0; axis < geometry->coordinate_count; axis++)
		operand.coordinates[axis] = read_operand(lowering, next++, coordinate_type);
	return operand;
}

struct value *load_field(struct builder *builder, struct value *address, uint64_t offset,
			 enum type type)
{
	address = build_with_constant(builder, DO(add), TYPE_U64, address, offset);

	struct value *load = build_load(builder, (struct address){ SPACE_GLOBAL, address }, type);

	load->access.is_ours = true;
	return load;
}

struct value *load_texels(struct builder *builder, struct value *handle)
{
	return COMPUTE(builder, DO(add), TYPE_U64, handle,
		       load_field(builder, handle,
				  offsetof(struct texture_descriptor, texel_offset), TYPE_U64));
}

static struct value *load_answer(struct lowering *lowering, struct value *handle)
{
	static const char *const sizes[TEXTURE_AXES] = { "width", "height", "depth|array_size" };
	struct builder *builder = lowering->builder;

	for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++)
		if (take_modifier(lowering, sizes[axis]))
			return LOAD_FIELD(builder, handle, levels[0].size, axis);
	if (take_modifier(lowering, "num_mipmap_levels"))
		return LOAD_FIELD(builder, handle, level_count, 0);
	need_modifier(lowering, "normalized_coords");
	return build_with_constant(builder, DO(_shr), TYPE_U32,
				   LOAD_FIELD(builder, handle, axes, 0),
				   __builtin_ctz(AXIS_NORMALIZED));
}

/* txq and suq */
void lower_texture_query(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	bool has_level = take_modifier(lowering, "level");
	struct value *handle = read_handle(lowering, bracketed_items(lowering, 1, 1));

	expect_operands(lowering, 2 + has_level, 2 + has_level);
	if (take_type(lowering) != TYPE_B32 ||
	    (has_level && !mnemonic_find(&lowering->mnemonic, "width|height|depth")))
		fail_unsupported(lowering);
	if (has_level) {
		struct value *level = build_with_constant(builder, DO(min), TYPE_U32,
							  read_at(lowering, 2, TYPE_U32),
							  TEXTURE_LEVEL_LIMIT - 1);

		handle = index_address(builder, handle, level, sizeof(struct texture_level));
	}
	write_result(lowering, TYPE_U32, load_answer(lowering, handle));
}

struct value *index_address(struct builder *builder, struct value *start, struct value *index,
			    uint64_t size)
{
	return COMPUTE(builder, DO(add), TYPE_U64, start,
		       build_with_constant(builder, DO(mul, lo), TYPE_U64,
					   build_zero_resize(builder, index, 64), size));
}
