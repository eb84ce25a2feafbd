/*
 * Move vectors of bytes and shorts as whole words, for which a processor has vector instructions.
 *
 *   before:  ld.v4.u8 {%a, %b, %c, %d}, [%p];
 *   after:   ld.u32 %w, [%p];  %a = %w;  %b = %w >> 8;  ...
 *
 * Needs SSA form, and keeps it and the control-flow graph.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

static bool is_narrow_vector(const struct value *value)
{
	return (value->op == OP_LOAD || value->op == OP_STORE) && value->access.count > 1 &&
	       type_bits(value->type) < 32;
}

static enum type word_type(const struct value *access)
{
	return type_unsigned(MIN(access->access.count * type_bits(access->type), 32));
}

static uint32_t word_count(const struct value *access)
{
	return access->access.count * type_bits(access->type) / type_bits(word_type(access));
}

static void unpack_element(struct builder *builder, struct value *element)
{
	struct value *load = element->operands[0];
	struct value *word = load;
	uint32_t bits = type_bits(load->type);
	uint32_t position = (uint32_t)element->bits * bits;
	enum type type = word_type(load);

	if (word_count(load) > 1) {
		word = build(builder, OP_ELEMENT, type, OPERANDS(load));
		word->bits = position / 32;
	}
	value_replace(element, build_resize(builder,
					    build_with_constant(builder, DO(_shr), type, word,
								position % 32),
					    type, bits));
}

static void pack_operands(struct builder *builder, struct value *store)
{
	enum type type = word_type(store);
	uint32_t bits = type_bits(store->type);
	uint32_t in_a_word = type_bits(type) / bits;
	struct value **elements = store->operands + 1;

	for (uint32_t i = 0; i < word_count(store); i++) {
		struct value *word = build_constant(builder, type, 0);

		for (uint32_t j = 0; j < in_a_word; j++) {
			struct value *wide = build_zero_resize(builder, elements[i * in_a_word + j],
							       type_bits(type));

			word = COMPUTE(
				builder, DO(or), type, word,
				build_with_constant(builder, DO(_shl), type, wide, j * bits));
		}
		elements[i] = word;
	}
	store->operand_count = 1 + word_count(store);
}

void pack_narrow_vectors(struct kernel *kernel)
{
	FOR_EACH_VALUE (value, kernel) {
		struct builder builder = builder_before(kernel, value);

		if (value->op == OP_ELEMENT && is_narrow_vector(value->operands[0]))
			unpack_element(&builder, value);
		else if (value->op == OP_STORE && is_narrow_vector(value))
			pack_operands(&builder, value);
	}
	FOR_EACH_VALUE (value, kernel) {
		if (!is_narrow_vector(value))
			continue;

		uint8_t count = (uint8_t)word_count(value);

		value->type = word_type(value);
		value->access.count = count;
		value->known_zeros = 0;
	}
	kernel_resolve_operands(kernel);
}
