/* Declarations of variables, registers and parameters. */
#include <string.h>

#include "translate/abi/texture.h"
#include "translate/ptx/parse.h"

enum {
	ALIGNMENT_LIMIT = 1 << 30,
	RANGE_LIMIT = 1 << 22,
};

/* SPACE_GENERIC if the token names no space. */
static enum space next_space(const struct lexer *lexer)
{
	const struct token *token = &lexer->token;

	if (token->kind != TOKEN_DIRECTIVE)
		return SPACE_GENERIC;
	for (enum space space = SPACE_GLOBAL; space < SPACE_COUNT; space++)
		if (token->length == strlen(space_names[space]) + 1 &&
		    !memcmp(token->start + 1, space_names[space], token->length - 1))
			return space;
	return SPACE_GENERIC;
}

bool sees_variables(const struct lexer *lexer)
{
	return next_space(lexer) != SPACE_GENERIC || lexer_sees(lexer, ".tex") ||
	       lexer_sees(lexer, ".align");
}

static uint32_t parse_alignment(struct lexer *lexer)
{
	uint32_t line = lexer->token.line;
	uint64_t alignment = parse_count(lexer, ALIGNMENT_LIMIT);

	if (__builtin_popcountll(alignment) != 1)
		fail_at(lexer->translation, line, "an alignment must be a power of two");
	return (uint32_t)alignment;
}

/* What follows .ptr describes the memory pointed to, not the parameter. */
static void skip_pointer_attributes(struct lexer *lexer)
{
	if (next_space(lexer) != SPACE_GENERIC)
		lexer_advance(lexer);
	if (lexer_accept(lexer, ".align"))
		parse_alignment(lexer);
}

static enum type parse_type(struct lexer *lexer)
{
	uint32_t line = lexer->token.line;
	const char *name = lexer_take(lexer, TOKEN_DIRECTIVE, "a type");
	enum type type = type_named(name + 1);

	if (type == TYPE_NONE)
		fail_at(lexer->translation, line, "the type %.40s is not supported", name);
	return type;
}

/* attributes = "(" (".managed" | ".unified" "(" N "," N ")") ("," ...)* ")" */
static bool parse_attributes(struct lexer *lexer)
{
	bool managed = false;

	lexer_expect(lexer, "(");
	do {
		if (lexer_accept(lexer, ".managed")) {
			managed = true;
			continue;
		}
		lexer_expect(lexer, ".unified");
		lexer_expect(lexer, "(");
		parse_integer(lexer);
		lexer_expect(lexer, ",");
		parse_integer(lexer);
		lexer_expect(lexer, ")");
	} while (lexer_accept(lexer, ","));
	lexer_expect(lexer, ")");
	return managed;
}

/* What all the names of one declaration share. */
struct specifiers {
	struct variable variable;
	bool is_opaque; /* a texture, a surface or a sampler */
	const char *start;
	const char *end;
};

static void parse_space(struct lexer *lexer, struct specifiers *specifiers)
{
	if (lexer_accept(lexer, ".align"))
		specifiers->variable.alignment = parse_alignment(lexer);
	specifiers->is_opaque = lexer_sees(lexer, ".tex");
	specifiers->variable.space = specifiers->is_opaque ? SPACE_GLOBAL : next_space(lexer);
	if (specifiers->variable.space == SPACE_GENERIC)
		lexer_fail_expecting(lexer, "a state space");
	lexer_advance(lexer);
	if (lexer_sees(lexer, "["))
		LEXER_FAIL(lexer, "constant banks are not supported");
}

static void settle_size(struct specifiers *specifiers, uint8_t elements)
{
	struct variable *variable = &specifiers->variable;

	if (specifiers->is_opaque)
		variable->type = TYPE_U64;
	variable->size = elements * type_bytes(variable->type);
	variable->alignment = MAX(variable->alignment, (uint32_t)variable->size);
	variable->width = variable->space == SPACE_REG ? elements : 1;
	if (variable->space == SPACE_REG && variable->type == TYPE_B128) {
		variable->type = TYPE_B64;
		variable->width = 2;
	}
	if (specifiers->is_opaque && variable->space == SPACE_GLOBAL)
		variable->size = sizeof(struct texture_descriptor);
}

/* specifiers = space (".align" N | ".attribute" attributes | ".v2" | ".v4" | type | ".ptr" ...)+ */
static struct specifiers parse_specifiers(struct lexer *lexer)
{
	struct specifiers specifiers = { .start = lexer->token.start };
	struct variable *variable = &specifiers.variable;
	uint8_t elements = 1;

	parse_space(lexer, &specifiers);
	while (lexer->token.kind == TOKEN_DIRECTIVE || !variable->type) {
		if (lexer_accept(lexer, ".align")) {
			variable->alignment = parse_alignment(lexer);
		} else if (lexer_accept(lexer, ".attribute")) {
			variable->managed |= parse_attributes(lexer);
		} else if (lexer_accept(lexer, ".ptr")) {
			skip_pointer_attributes(lexer);
		} else if (lexer_accept(lexer, ".v2")) {
			elements = 2;
		} else if (lexer_accept(lexer, ".v4")) {
			elements = 4;
		} else if (lexer_accept(lexer, ".texref") || lexer_accept(lexer, ".surfref") ||
			   lexer_accept(lexer, ".samplerref")) {
			variable->type = TYPE_U64;
			specifiers.is_opaque = true;
		} else {
			variable->type = parse_type(lexer);
		}
	}
	if (variable->type == TYPE_PRED && variable->space != SPACE_REG)
		LEXER_FAIL(lexer, "a predicate must be a register");
	if (elements > 1 && (variable->type == TYPE_PRED || variable->type == TYPE_B128))
		LEXER_FAIL(lexer, "there are no vectors of .%s", type_facts[variable->type].name);
	settle_size(&specifiers, elements);
	specifiers.end = lexer->token.start;
	return specifiers;
}

/* dimensions = ("[" [N] "]")*. With "[]" the size is 0. */
static void parse_dimensions(struct lexer *lexer, struct variable *variable,
			     struct dimensions *dimensions)
{
	uint64_t *sizes = dimensions->sizes;

	for (; lexer_accept(lexer, "["); dimensions->count++) {
		if (dimensions->count == DIMENSION_LIMIT)
			LEXER_FAIL(lexer, "an array has more than %d dimensions", DIMENSION_LIMIT);
		sizes[dimensions->count] =
			lexer_sees(lexer, "]") ? 0 : parse_count(lexer, VARIABLE_SIZE_LIMIT);
		lexer_expect(lexer, "]");
	}

	variable->is_array = dimensions->count;
	sizes[dimensions->count] = variable->size;
	for (uint32_t depth = dimensions->count; depth--;)
		if (__builtin_mul_overflow(sizes[depth], sizes[depth + 1], &sizes[depth]) ||
		    sizes[depth] > VARIABLE_SIZE_LIMIT)
			LEXER_FAIL(lexer, "a variable is larger than 1 TiB");
	if (variable->size > type_bytes(variable->type))
		sizes[++dimensions->count] = type_bytes(variable->type);
	variable->size = sizes[0];
}

/* declarator = name [dimensions ["=" initializer]] */
static struct symbol *parse_declarator(struct lexer *lexer, const struct specifiers *specifiers)
{
	struct symbol *symbol = NEW(lexer->translation, struct symbol);
	struct variable *variable = &symbol->variable;
	struct dimensions dimensions = { 0 };

	symbol->kind = SYMBOL_VARIABLE;
	symbol->is_defined = true;
	symbol->line = lexer->token.line;
	symbol->name = lexer_take(lexer, TOKEN_WORD, "a name");
	*variable = specifiers->variable;
	symbol->spelling = (struct spelling){ .start = specifiers->start,
					      .type_end = specifiers->end,
					      .dimensions = lexer->token.start };
	if (variable->space != SPACE_REG)
		parse_dimensions(lexer, variable, &dimensions);
	symbol->spelling.head_end = symbol->spelling.end = lexer->token.start;
	if ((variable->space != SPACE_GLOBAL && variable->space != SPACE_CONST) ||
	    !lexer_accept(lexer, "="))
		return symbol;
	/* The host sets every field of a reference when it binds it. */
	if (specifiers->is_opaque)
		lexer_skip_braces(lexer, NULL);
	else
		parse_initializer(lexer, variable, &dimensions);
	symbol->spelling.end = lexer->token.start;
	return symbol;
}

/* range = "<" N ">". Registers come in thousands, so theirs stays one symbol. */
static void parse_range(struct lexer *lexer, struct symbol *stem, symbol_list *symbols)
{
	uint32_t count = (uint32_t)parse_count(lexer, RANGE_LIMIT);

	lexer_expect(lexer, ">");
	if (stem->variable.space == SPACE_REG && count) {
		stem->variable.register_count = count;
		APPEND(lexer->translation, symbols, stem);
		return;
	}
	for (uint32_t i = 0; i < count; i++) {
		struct symbol *symbol = NEW(lexer->translation, struct symbol);

		*symbol = *stem;
		symbol->name = translation_printf(lexer->translation, "%s%u", stem->name, i);
		APPEND(lexer->translation, symbols, symbol);
	}
}

/* variables = specifiers declarator [range] ("," declarator [range])* ";" */
void parse_variables(struct lexer *lexer, symbol_list *symbols)
{
	struct specifiers specifiers = parse_specifiers(lexer);

	do {
		struct symbol *symbol = parse_declarator(lexer, &specifiers);

		if (!symbol->variable.is_array && !symbol->variable.initial.count &&
		    lexer_accept(lexer, "<"))
			parse_range(lexer, symbol, symbols);
		else
			APPEND(lexer->translation, symbols, symbol);
	} while (lexer_accept(lexer, ","));
	lexer_expect(lexer, ";");
}

/* parameters = "(" [specifiers declarator ("," specifiers declarator)*] ")" */
static void parse_parameters(struct lexer *lexer, struct function *function, symbol_list *list)
{
	if (!lexer_accept(lexer, "(") || lexer_accept(lexer, ")"))
		return;
	do {
		struct specifiers specifiers = parse_specifiers(lexer);
		struct symbol *symbol = parse_declarator(lexer, &specifiers);

		if (!is_variable_in(symbol, SPACE_PARAM) && !is_variable_in(symbol, SPACE_REG))
			fail_at(lexer->translation, symbol->line,
				"a parameter must be a .param or a .reg");
		symbol->index = function->formal_places;
		function->formal_places += symbol_places(symbol);
		APPEND(lexer->translation, list, symbol);
	} while (lexer_accept(lexer, ","));
	lexer_expect(lexer, ")");
}

const char *parse_signature(struct lexer *lexer, struct function *function)
{
	if (lexer_accept(lexer, ".attribute"))
		parse_attributes(lexer);
	parse_parameters(lexer, function, &function->results);

	const char *name = lexer_take(lexer, TOKEN_WORD, "a function's name");

	parse_parameters(lexer, function, &function->parameters);
	return name;
}
