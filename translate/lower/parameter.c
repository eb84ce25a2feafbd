/*
 * The .param variables that carry arguments and results are bytes, but seldom need an address. Each
 * is kept as 32-bit registers, so that an inlined call passes its values in SSA form. One that does
 * need an address lives in the frame, and is in its registers only while it is being passed.
 */
#include <string.h>

#include "translate/lower/compute.h"

enum {
	PARAMETER_LIMIT = 1 << 20
};

struct ir_register *parameter_word(struct lowering *lowering, struct instance *instance,
				   const struct symbol *symbol, uint64_t word)
{
	struct slot *slot = symbol_slot(instance, symbol);
	uint64_t count = divide_up(symbol->variable.size, 4);

	if (word >= count || symbol->variable.size > PARAMETER_LIMIT)
		fail_statement(lowering, "this reaches outside %s", symbol->name);
	if (!slot->words)
		slot->words = NEW_ARRAY(lowering->translation, struct ir_register *, count);
	if (!slot->words[word])
		slot->words[word] = register_create(lowering->kernel, TYPE_U32);
	return slot->words[word];
}

static struct ir_register *word_at(struct lowering *lowering, const struct symbol *symbol,
				   uint64_t offset, uint32_t bytes)
{
	if (bytes == 0 || bytes > 4)
		fail_statement(lowering, "a parameter of this type cannot be passed so");
	if (offset % bytes)
		fail_statement(lowering, "the parameter is not aligned");
	return parameter_word(lowering, lowering->instance, symbol, offset / 4);
}

struct value *read_parameter(struct lowering *lowering, const struct symbol *symbol,
			     uint64_t offset, enum type type)
{
	struct builder *builder = lowering->builder;

	if (type_bits(type) == 64)
		return COMPUTE(builder, DO(_pack), TYPE_U64,
			       read_parameter(lowering, symbol, offset, TYPE_U32),
			       read_parameter(lowering, symbol, offset + 4, TYPE_U32));

	struct value *word =
		build_get(builder, word_at(lowering, symbol, offset, type_bytes(type)));

	if (offset % 4)
		word = build_with_constant(builder, DO(_shr), TYPE_U32, word, 8 * (offset % 4));
	return build_zero_resize(builder, word, type_bits(type));
}

void write_parameter(struct lowering *lowering, const struct symbol *symbol, uint64_t offset,
		     struct value *value)
{
	struct builder *builder = lowering->builder;
	struct value *low = build_zero_resize(builder, value, 32);

	if (type_bits(value->type) == 64) {
		write_parameter(lowering, symbol, offset, low);
		write_parameter(lowering, symbol, offset + 4,
				COMPUTE(builder, DO(_high), TYPE_U64, value));
		return;
	}

	struct ir_register *word = word_at(lowering, symbol, offset, type_bytes(value->type));
	uint32_t shift = 8 * (offset % 4);

	if (type_bits(value->type) < 32) {
		struct value *rest =
			build_with_constant(builder, DO(and), TYPE_U32, build_get(builder, word),
					    ~(type_mask(value->type) << shift));

		value = COMPUTE(builder, DO(or), TYPE_U32, rest,
				build_with_constant(builder, DO(_shl), TYPE_U32, low, shift));
	}
	build_set(builder, word, value);
}

void store_parameter(struct lowering *lowering, const struct symbol *symbol, struct address address)
{
	for (uint64_t offset = 0; offset < symbol->variable.size; offset += sizeof(uint32_t))
		build_store(lowering->builder, address_after(lowering->builder, address, offset),
			    read_parameter(lowering, symbol, offset, TYPE_U32));
}

static bool is_in_frame(const struct lowering *lowering, const struct symbol *symbol)
{
	return is_variable_in(symbol, SPACE_PARAM) &&
	       symbol_slot(lowering->instance, symbol)->in_frame;
}

void spill_parameter(struct lowering *lowering, const struct symbol *symbol)
{
	if (is_in_frame(lowering, symbol))
		store_parameter(lowering, symbol, symbol_address(lowering, symbol));
}

void reload_parameter(struct lowering *lowering, const struct symbol *symbol)
{
	struct builder *builder = lowering->builder;

	if (!is_in_frame(lowering, symbol))
		return;

	struct address address = symbol_address(lowering, symbol);

	for (uint64_t offset = 0; offset < symbol->variable.size; offset += sizeof(uint32_t))
		write_parameter(
			lowering, symbol, offset,
			build_load(builder, address_after(builder, address, offset), TYPE_U32));
}

bool is_kernel_parameter(const struct lowering *lowering, const struct symbol *symbol)
{
	const struct function *function = &lowering->instance->function->function;

	return function->is_kernel && is_variable_in(symbol, SPACE_PARAM) &&
	       symbol->index < function->formal_places;
}

static bool takes_address(const struct statement *statement, const struct operand *operand)
{
	if (operand->kind == OPERAND_ELEMENT && operand->items.items[0].kind != OPERAND_INTEGER)
		return true;
	return !strncmp(statement->opcode, "mov.", 4) || !strncmp(statement->opcode, "cvta.", 5);
}

static void place_if_addressed(struct lowering *lowering, const struct operand *operand)
{
	struct instance *instance = lowering->instance;
	const struct symbol *symbol = takes_address(lowering->statement, operand)
					      ? operand_symbol(lowering, operand)
					      : NULL;

	if (!is_variable_in(symbol, SPACE_PARAM) || is_kernel_parameter(lowering, symbol))
		return;
	instance->has_parameters_in_frame |=
		symbol->index < instance->function->function.formal_places;
	if (is_unsized_parameter(symbol) || is_in_frame(lowering, symbol))
		return;
	place_in_frame(lowering, instance, symbol);
	spill_parameter(lowering, symbol);
}

void place_addressed_parameters(struct lowering *lowering)
{
	const struct body *body = lowering->instance->body;

	for (uint32_t i = 0; i < body->statements.count; i++) {
		const struct statement *statement = &body->statements.items[i];

		lowering->statement = statement;
		for (uint32_t j = 0; j < statement->operands.count; j++)
			place_if_addressed(lowering, &statement->operands.items[j]);
	}
}

void fetch_addressed_results(struct lowering *lowering)
{
	FOR_EACH (result, &lowering->instance->function->function.results)
		reload_parameter(lowering, result);
}
