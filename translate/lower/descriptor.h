/* What texture and surface instructions share: their operand, and reading its descriptor. */
#ifndef COCL_TRANSLATE_LOWER_DESCRIPTOR_H
#define COCL_TRANSLATE_LOWER_DESCRIPTOR_H

#include <stddef.h>

#include "translate/abi/texture.h"
#include "translate/lower/lower.h"

struct geometry {
	const char *name;
	uint32_t coordinate_count;
	bool is_layered;
	bool is_cube;
};

/* [handle, {layer, x, y, z}] */
struct texture_operand {
	const struct geometry *geometry;
	struct value *handle;
	struct value *layer; /* or NULL */
	struct value *coordinates[TEXTURE_AXES];
};

/* This takes the instruction's geometry. */
struct texture_operand read_texture_operand(struct lowering *lowering, uint32_t index,
					    enum type coordinate_type);

/* The first COUNT items of a vector, which may have more. */
void read_leading_items(struct lowering *lowering, const struct operand *vector, uint32_t count,
			enum type type, struct value **items);

/* The address of item INDEX, of 32 bits, in an array. */
struct value *index_address(struct builder *builder, struct value *start, struct value *index,
			    uint64_t size);

struct value *load_field(struct builder *builder, struct value *address, uint64_t offset,
			 enum type type);
struct value *load_texels(struct builder *builder, struct value *handle);

/* Every other field has 32 bits. INDEX is for those that are arrays. */
#define LOAD_FIELD(builder, handle, field, index) \
	load_field(builder, handle,               \
		   offsetof(struct texture_descriptor, field) + 4 * (size_t)(index), TYPE_U32)

#endif
