/* The statements of one function. */
#include <string.h>

#include "translate/ptx/parse.h"

enum {
	SYMBOL_LIMIT = 1 << 24
};

struct parser {
	struct lexer lexer;
	const struct ptx_module *module;
	const struct symbol *function;
	struct body *body;
	uint32_t static_count;
	bool has_vectors; /* among the registers that are declared so far */
};

static void note_width(struct parser *parser, const struct symbol *symbol)
{
	parser->has_vectors |= is_variable_in(symbol, SPACE_REG) && symbol->variable.width > 1;
}

static void declare_as(struct parser *parser, struct ptx_scope *scope, struct symbol *symbol,
		       const char *key)
{
	struct translation *translation = parser->lexer.translation;
	const struct symbol *known = map_get_name(&scope->names, key);

	if (known)
		fail_at(translation, symbol->line, "%s is already defined, on line %u",
			symbol->name, known->line);
	if (parser->body->symbol_count > SYMBOL_LIMIT)
		fail_at(translation, symbol->line, "more than %d registers", SYMBOL_LIMIT);
	symbol->index = parser->body->symbol_count;
	parser->body->symbol_count += symbol_places(symbol);
	translation_bind(translation, &scope->names, key, symbol);
	note_width(parser, symbol);
}

static struct statement statement_here(const struct parser *parser, const struct ptx_scope *scope)
{
	return (struct statement){ .line = parser->lexer.token.line,
				   .scope = scope,
				   .places_before = parser->body->symbol_count };
}

/* The module knows a variable in a function by a name that no other can have. */
static void hoist_static(struct parser *parser, const struct ptx_scope *scope,
			 struct symbol *symbol)
{
	struct translation *translation = parser->lexer.translation;
	struct statement here = statement_here(parser, scope);
	uint32_t place;

	for (uint32_t i = 0; i < symbol->variable.addresses.count; i++) {
		const char **name = &symbol->variable.addresses.items[i].name;
		const struct symbol *target = find_symbol(parser->module, &here, *name, &place);

		*name = target ? target->name : *name;
	}
	symbol->name =
		translation_printf(translation, "%s (%s:%u:%u)", symbol->name,
				   parser->function->name, symbol->line, parser->static_count);
	symbol->variable.is_in_body = true;
	APPEND(translation, &parser->body->hoisted, symbol);
}

/* The body is parsed once for the module, which then lays these out, and again for each kernel. */
static void declare_static(struct parser *parser, struct ptx_scope *scope, struct symbol *symbol)
{
	const symbol_list *laid_out = &parser->function->function.statics;
	const char *key = symbol->name;

	if (parser->static_count < laid_out->count)
		*symbol = *laid_out->items[parser->static_count];
	else
		hoist_static(parser, scope, symbol);
	parser->static_count++;
	declare_as(parser, scope, symbol, key);
}

static void declare(struct parser *parser, struct ptx_scope *scope, struct symbol *symbol)
{
	struct translation *translation = parser->lexer.translation;

	if (is_variable_in(symbol, SPACE_GLOBAL) || is_variable_in(symbol, SPACE_CONST))
		declare_static(parser, scope, symbol);
	else if (is_variable_in(symbol, SPACE_PARAM) &&
		 has_parameters_in_body(parser->module, parser->function))
		APPEND(translation, &parser->body->hoisted, symbol);
	else
		declare_as(parser, scope, symbol, symbol_key(translation, symbol));
	if (is_variable_in(symbol, SPACE_LOCAL))
		APPEND(translation, &parser->body->locals, symbol);
}

/* target = name ["<" N ">"] */
static void parse_target(struct lexer *lexer, struct symbol *list)
{
	const char *name = lexer_take(lexer, TOKEN_WORD, "a name");

	if (!lexer_accept(lexer, "<")) {
		APPEND(lexer->translation, &list->targets, name);
		return;
	}

	uint32_t count = (uint32_t)parse_count(lexer, SYMBOL_LIMIT);

	lexer_expect(lexer, ">");
	for (uint32_t i = 0; i < count; i++)
		APPEND(lexer->translation, &list->targets,
		       translation_printf(lexer->translation, "%s%u", name, i));
}

/* What follows "name:": a list of targets, a call prototype, or nothing for a plain label. */
static void parse_labelled(struct parser *parser, struct ptx_scope *scope,
			   struct statement statement, const char *name)
{
	struct lexer *lexer = &parser->lexer;
	struct symbol *symbol = NEW(lexer->translation, struct symbol);

	*symbol = (struct symbol){ .name = name, .line = statement.line, .is_defined = true };
	if (lexer_accept(lexer, ".branchtargets") || lexer_accept(lexer, ".calltargets")) {
		symbol->kind = SYMBOL_TARGETS;
		do
			parse_target(lexer, symbol);
		while (lexer_accept(lexer, ","));
		lexer_expect(lexer, ";");
		if (!symbol->targets.count)
			fail_at(lexer->translation, symbol->line, "%s has no targets", name);
	} else if (lexer_accept(lexer, ".callprototype")) {
		symbol->kind = SYMBOL_PROTOTYPE;
		parse_signature(lexer, &symbol->function);
		parse_function_directives(lexer, &symbol->function);
		lexer_expect(lexer, ";");
	} else {
		symbol->kind = SYMBOL_LABEL;
		statement.label = symbol;
		APPEND(lexer->translation, &parser->body->statements, statement);
	}
	declare(parser, scope, symbol);
}

/* Write {%v.x, %v.y} for %v, so that no instruction need know of vector registers. */
static void spell_out_vectors(struct parser *parser, const struct statement *statement,
			      const operand_list *operands)
{
	struct translation *translation = parser->lexer.translation;
	uint32_t place;

	for (uint32_t i = 0; i < operands->count; i++) {
		struct operand *operand = &operands->items[i];

		spell_out_vectors(parser, statement, &operand->items);
		if (operand->kind != OPERAND_NAME || element_of_name(operand->name) >= 0)
			continue;

		const struct symbol *symbol =
			find_symbol(parser->module, statement, operand->name, &place);

		if (!is_variable_in(symbol, SPACE_REG) || symbol->variable.width == 1)
			continue;
		if (operand->negated || operand->bits)
			fail_at(translation, statement->line, "%s is a vector", operand->name);
		operand->kind = OPERAND_VECTOR;
		for (uint32_t j = 0; j < symbol->variable.width; j++)
			APPEND(translation, &operand->items,
			       (struct operand){ .name = translation_printf(translation, "%s.%c",
									    operand->name,
									    "xyzw"[j]) });
	}
}

/* statement = name ":" labelled | ["@" operand] opcode [operand ("," operand)*] ";" */
static void parse_statement(struct parser *parser, struct ptx_scope *scope)
{
	struct lexer *lexer = &parser->lexer;
	struct statement statement = statement_here(parser, scope);

	if (lexer_accept(lexer, "@")) {
		struct operand *guard = NEW(lexer->translation, struct operand);

		*guard = parse_operand(lexer, false);
		statement.guard = guard;
	}

	const char *word = lexer_take(lexer, TOKEN_WORD, "an instruction");

	if (!statement.guard && lexer_accept(lexer, ":")) {
		parse_labelled(parser, scope, statement, word);
		return;
	}
	/* Inline assembly may set modifiers apart: "ld .global .u32". */
	for (int count = 0; lexer->token.kind == TOKEN_DIRECTIVE && count < 16; count++)
		word = translation_printf(lexer->translation, "%s%s", word,
					  lexer_take(lexer, TOKEN_DIRECTIVE, "a modifier"));
	statement.opcode = modern_opcode(lexer->translation, parser->module, word);
	parser->body->allocates |= !strncmp(word, "alloca.", 7) || !strncmp(word, "stack", 5);

	bool is_call = !strncmp(word, "call", 4);

	if (!lexer_sees(lexer, ";"))
		do
			APPEND(lexer->translation, &statement.operands,
			       parse_operand(lexer, is_call));
		while (lexer_accept(lexer, ","));
	lexer_expect(lexer, ";");
	if (parser->has_vectors)
		spell_out_vectors(parser, &statement, &statement.operands);
	APPEND(lexer->translation, &parser->body->statements, statement);
}

/* A ".target" here only says what the following instructions need. */
static bool skip_target(struct lexer *lexer)
{
	if (!lexer_accept(lexer, ".target"))
		return false;
	do
		lexer_take(lexer, TOKEN_WORD, "a target");
	while (lexer_accept(lexer, ","));
	return true;
}

/* scope = "{" (scope | variables | [".extern"] function head | annotation | statement)* "}" */
static void parse_scope(struct parser *parser, const struct ptx_scope *outer)
{
	struct lexer *lexer = &parser->lexer;
	struct ptx_scope *scope = NEW(lexer->translation, struct ptx_scope);

	scope->outer = outer;
	lexer_enter(lexer);
	lexer_expect(lexer, "{");
	while (!lexer_accept(lexer, "}")) {
		symbol_list symbols = { 0 };

		if (lexer_sees(lexer, "{"))
			parse_scope(parser, scope);
		else if (sees_variables(lexer))
			parse_variables(lexer, &symbols);
		else if (lexer_accept(lexer, ".extern") && !lexer_sees(lexer, ".func"))
			lexer_fail_expecting(lexer, ".func");
		else if (lexer_sees(lexer, ".func"))
			APPEND(lexer->translation, &parser->body->hoisted,
			       parse_function_head(lexer));
		else if (!lexer_accept(lexer, ";") && !skip_annotation(lexer) &&
			 !skip_target(lexer))
			parse_statement(parser, scope);

		FOR_EACH (symbol, &symbols)
			declare(parser, scope, symbol);
	}
	lexer_leave(lexer);
}

static void add_parameters(struct parser *parser, struct ptx_scope *scope, const symbol_list *list)
{
	FOR_EACH (symbol, list) {
		translation_bind(parser->lexer.translation, &scope->names, symbol->name, symbol);
		note_width(parser, symbol);
	}
}

struct body *parse_body(struct translation *translation, const struct ptx_module *module,
			const struct symbol *function)
{
	const struct function *facts = &function->function;
	struct parser parser = { .module = module,
				 .function = function,
				 .body = NEW(translation, struct body),
				 .has_vectors = module->thread_variables.count };
	struct ptx_scope *parameters = NEW(translation, struct ptx_scope);

	lexer_start(&parser.lexer, translation, facts->body, facts->body_size, facts->body_line);
	add_parameters(&parser, parameters, &facts->results);
	add_parameters(&parser, parameters, &facts->parameters);
	parser.body->symbol_count = facts->formal_places;
	parse_scope(&parser, parameters);
	return parser.body;
}
