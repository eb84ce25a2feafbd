/*
 * The first values of variables. They lie one after another: the manual fills a short row with
 * zeros, but ptxas moves the next one up, and that is what a GPU then holds.
 */
#include <string.h>

#include "translate/ptx/parse.h"

enum {
	INITIALIZER_LIMIT = 1 << 30
};

static void add_initial(struct lexer *lexer, struct variable *variable, uint64_t bits)
{
	uint32_t size = type_bytes(variable->type);

	if (variable->initial.count > INITIALIZER_LIMIT)
		LEXER_FAIL(lexer, "initial values reach past 1 GiB");
	if (variable->size && variable->initial.count + size > variable->size)
		LEXER_FAIL(lexer, "too many initial values");
	for (uint32_t i = 0; i < size; i++, bits >>= 8)
		APPEND(lexer->translation, &variable->initial, (uint8_t)bits);
}

/* address = (name | "generic(" name ")") ["+" constant] */
static void parse_address(struct lexer *lexer, struct variable *variable, uint8_t first_byte,
			  uint8_t byte_count)
{
	struct address_initializer address = { .position = variable->initial.count,
					       .first_byte = first_byte,
					       .byte_count = byte_count };

	address.name = lexer_take(lexer, TOKEN_WORD, "a name");
	if (!strcmp(address.name, "generic") && lexer_accept(lexer, "(")) {
		address.name = lexer_take(lexer, TOKEN_WORD, "a name");
		lexer_expect(lexer, ")");
	}
	if (lexer_sees(lexer, "+") || lexer_sees(lexer, "-"))
		address.addend = parse_integer(lexer);
	add_initial(lexer, variable, 0);
	APPEND(lexer->translation, &variable->addresses, address);
}

/* After the mask and "(": (address | constant) ")" */
static void parse_masked(struct lexer *lexer, struct variable *variable, uint64_t mask)
{
	uint8_t byte = mask ? (uint8_t)(__builtin_ctzll(mask) / 8) : 0;

	if (mask != UINT64_C(0xff) << (8 * byte))
		LEXER_FAIL(lexer, "a mask must cover one whole byte");
	if (sees_name(lexer))
		parse_address(lexer, variable, byte, 1);
	else
		add_initial(lexer, variable, (parse_integer(lexer) & mask) >> (8 * byte));
	lexer_expect(lexer, ")");
}

/* item = address | constant | mask "(" masked */
static void parse_item(struct lexer *lexer, struct variable *variable)
{
	uint32_t size = type_bytes(variable->type);
	uint64_t bits;

	if (sees_name(lexer)) {
		if (size != sizeof(uint32_t) && size != sizeof(uint64_t))
			LEXER_FAIL(lexer, "an address does not fit its variable");
		parse_address(lexer, variable, 0, (uint8_t)size);
		return;
	}

	struct operand constant = parse_constant(lexer);

	if (lexer_accept(lexer, "("))
		parse_masked(lexer, variable, constant.bits);
	else if (constant_bits(&constant, variable->type, &bits))
		add_initial(lexer, variable, bits);
	else
		LEXER_FAIL(lexer, "an initial value has the wrong type");
}

/* values = item | "{" [values ("," values)*] "}". Returns how many the braces hold. */
static uint64_t parse_values(struct lexer *lexer, struct variable *variable, uint32_t depth)
{
	uint64_t count = 0;

	if (!depth) {
		parse_item(lexer, variable);
		return 1;
	}
	lexer_expect(lexer, "{");
	if (!lexer_sees(lexer, "}"))
		do {
			parse_values(lexer, variable, depth - 1);
			count++;
		} while (lexer_accept(lexer, ","));
	lexer_expect(lexer, "}");
	return count;
}

void parse_initializer(struct lexer *lexer, struct variable *variable,
		       const struct dimensions *dimensions)
{
	uint64_t rows = parse_values(lexer, variable, dimensions->count);

	if (variable->size)
		return;
	if (__builtin_mul_overflow(rows, dimensions->sizes[1], &variable->size) ||
	    variable->size > VARIABLE_SIZE_LIMIT)
		LEXER_FAIL(lexer, "a variable is larger than 1 TiB");
	if (variable->initial.count > variable->size)
		LEXER_FAIL(lexer, "too many initial values");
}
