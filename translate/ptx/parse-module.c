/* A module's declarations. Function bodies are only found here: see parse-body.c. */
#include <stdlib.h>
#include <string.h>

#include "translate/ptx/parse.h"

enum {
	THREAD_PLACE_LIMIT = 1 << 24
};

struct parser {
	struct ptx_module *module;
	struct lexer lexer;
	/* For the quick look at each body. */
	struct word_filter filter;
	const char *last_statement; /* that named a function */
	bool body_has_declarations; /* which concern the module */
};

static struct symbol *find_declared(const struct parser *parser, const char *name)
{
	return map_get_name(&parser->module->names, name);
}

static bool is_thread_variable(const struct symbol *symbol)
{
	return is_variable_in(symbol, SPACE_REG) || is_variable_in(symbol, SPACE_LOCAL);
}

/* Of .common variables, the largest counts. */
static bool outgrows(const struct symbol *symbol, const struct symbol *known)
{
	return symbol->kind == SYMBOL_VARIABLE && known->kind == SYMBOL_VARIABLE &&
	       known->linkage == LINKAGE_WEAK && !known->variable.initial.count &&
	       symbol->variable.size > known->variable.size;
}

/* Each module may declare the dynamic shared memory, with the alignment that it needs. */
static bool is_stricter_declaration(const struct symbol *symbol, const struct symbol *known)
{
	return is_variable_in(symbol, SPACE_SHARED) && is_variable_in(known, SPACE_SHARED) &&
	       !known->is_defined && symbol->variable.alignment > known->variable.alignment;
}

/* A definition replaces declarations and weak definitions. Of two weak ones, the first stays. */
static struct symbol *declare(struct parser *parser, struct symbol *symbol, enum linkage linkage)
{
	struct ptx_module *module = parser->module;
	struct translation *translation = &module->translation;
	struct symbol *known = find_declared(parser, symbol->name);

	symbol->in_module = true;
	symbol->linkage = linkage;
	if (symbol->kind == SYMBOL_FUNCTION)
		parser->filter.starts_with[(unsigned char)symbol->name[0]] = true;
	if (!known) {
		APPEND(translation, &module->symbols, symbol);
		translation_bind(translation, &module->names, symbol->name, symbol);
		return symbol;
	}

	bool yields = !symbol->is_defined ||
		      (known->is_defined && linkage == LINKAGE_WEAK && !outgrows(symbol, known));

	if (known->kind != symbol->kind || is_thread_variable(known) ||
	    (!yields && known->is_defined && known->linkage != LINKAGE_WEAK))
		fail_at(translation, symbol->line, "%s is already defined, on line %u",
			symbol->name, known->line);
	if (yields && !is_stricter_declaration(symbol, known))
		return symbol;

	if (symbol->kind == SYMBOL_FUNCTION)
		symbol->function.address_taken = known->function.address_taken;
	*known = *symbol;
	return known;
}

/* Whether WORD, the first function that STATEMENT names, is what it calls. */
static bool is_callee(struct translation *translation, const char *statement,
		      const struct token *word)
{
	struct lexer lexer;

	lexer_start(&lexer, translation, statement, word->start - statement, word->line);
	while (lexer.token.kind != TOKEN_END) {
		bool is_call = lexer_sees(&lexer, "call") || lexer_sees(&lexer, "call.uni");

		lexer_advance(&lexer);
		if (is_call && !lexer_sees(&lexer, ":") && !lexer_sees(&lexer, ","))
			return true;
	}
	return false;
}

/* "mov.u64 %rd1, f;" makes f a possible target of every indirect call in the module. */
static void note_word(void *data, const char *statement, const struct token *word)
{
	struct parser *parser = data;

	if (word->start[0] == '.') {
		parser->body_has_declarations |= token_is(word, ".global") ||
						 token_is(word, ".const") ||
						 token_is(word, ".func");
		return;
	}

	struct symbol *symbol = map_get(&parser->module->names, word->start, word->length);

	if (!symbol || symbol->kind != SYMBOL_FUNCTION || word->start[-1] == '.')
		return;
	if (statement == parser->last_statement ||
	    !is_callee(&parser->module->translation, statement, word))
		symbol->function.address_taken = true;
	parser->last_statement = statement;
}

/* The body is parsed now, as well as later, for what the module's layout must hold. */
static void hoist_declarations(struct parser *parser, struct symbol *owner)
{
	struct translation *translation = &parser->module->translation;
	const symbol_list *hoisted = &parse_body(translation, parser->module, owner)->hoisted;
	struct function *function = &owner->function;

	FOR_EACH (symbol, hoisted) {
		if (symbol->kind == SYMBOL_FUNCTION) {
			declare(parser, symbol, LINKAGE_PUBLIC);
			/* The quick look did not know its name. */
			find_declared(parser, symbol->name)->function.address_taken = true;
		} else if (symbol->variable.space == SPACE_PARAM) {
			symbol->index = function->formal_places++;
			APPEND(translation, &function->parameters, symbol);
		} else {
			APPEND(translation, &function->statics,
			       declare(parser, symbol, LINKAGE_PRIVATE));
		}
	}
}

/* function = head (body | [";"]) */
static void parse_function(struct parser *parser, enum linkage linkage)
{
	struct lexer *lexer = &parser->lexer;
	struct symbol *head = parse_function_head(lexer);

	head->is_defined = lexer_sees(lexer, "{");

	struct symbol *symbol = declare(parser, head, linkage);
	struct function *function = &symbol->function;

	if (!head->is_defined) {
		lexer_accept(lexer, ";");
		return;
	}
	parser->body_has_declarations = has_parameters_in_body(parser->module, symbol);
	function->body = lexer->token.start;
	function->body_line = lexer->token.line;
	function->body_size = lexer_skip_braces(lexer, &parser->filter) - function->body;
	if (parser->body_has_declarations && find_declared(parser, symbol->name) == symbol)
		hoist_declarations(parser, symbol);
}

/* alias = ".alias" name "," name ";" */
static void parse_alias(struct ptx_module *module, struct lexer *lexer)
{
	uint32_t line = lexer->token.line;
	const char *alias = lexer_take(lexer, TOKEN_WORD, "a function's name");

	lexer_expect(lexer, ",");

	const char *name = lexer_take(lexer, TOKEN_WORD, "a function's name");
	struct symbol *function = map_get_name(&module->names, name);

	lexer_expect(lexer, ";");
	if (!function || function->kind != SYMBOL_FUNCTION)
		fail_at(&module->translation, line, "%s is not a function", name);
	function->function.address_taken = true;
	translation_bind(&module->translation, &module->names, alias, function);
}

static void declare_thread_variable(struct parser *parser, struct symbol *symbol)
{
	struct ptx_module *module = parser->module;
	struct translation *translation = &module->translation;
	const char *key = symbol_key(translation, symbol);
	const struct symbol *known = find_declared(parser, key);

	if (known)
		fail_at(translation, symbol->line, "%s is already defined, on line %u",
			symbol->name, known->line);
	if (module->thread_places > THREAD_PLACE_LIMIT)
		fail_at(translation, symbol->line, "more than %d registers", THREAD_PLACE_LIMIT);
	symbol->in_module = true;
	symbol->index = module->thread_places;
	module->thread_places += symbol_places(symbol);
	APPEND(translation, &module->thread_variables, symbol);
	translation_bind(translation, &module->names, key, symbol);
}

static void parse_module_variables(struct parser *parser, bool external, enum linkage linkage)
{
	symbol_list symbols = { 0 };

	parse_variables(&parser->lexer, &symbols);
	FOR_EACH (symbol, &symbols) {
		if (symbol->variable.space == SPACE_PARAM)
			fail_at(parser->lexer.translation, symbol->line,
				"a .param must be in a function");
		symbol->is_defined = !external;
		if (is_thread_variable(symbol))
			declare_thread_variable(parser, symbol);
		else
			declare(parser, symbol, linkage);
	}
}

static enum linkage parse_linkage(struct lexer *lexer, bool external)
{
	bool weak = lexer_accept(lexer, ".weak") || lexer_accept(lexer, ".common");
	bool visible = lexer_accept(lexer, ".visible");

	if (weak)
		return LINKAGE_WEAK;
	return visible || external ? LINKAGE_PUBLIC : LINKAGE_PRIVATE;
}

static void parse_declaration(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	bool external = lexer_accept(lexer, ".extern");
	enum linkage linkage = parse_linkage(lexer, external);

	if (lexer_sees(lexer, ".entry") || lexer_sees(lexer, ".func")) {
		parse_function(parser, linkage);
	} else if (sees_variables(lexer)) {
		parse_module_variables(parser, external, linkage);
	} else if (lexer_accept(lexer, ".alias")) {
		parse_alias(parser->module, lexer);
	} else if (lexer_accept(lexer, ".section")) {
		lexer_advance(lexer);
		lexer_skip_braces(lexer, NULL);
	} else if (!skip_annotation(lexer)) {
		lexer_fail_expecting(lexer, "a declaration");
	}
}

/* header = ".version" N.N (".target" name ("," name)*)+ [".address_size" 64] */
void parse_header(struct ptx_module *module, struct lexer *lexer, const char *text, size_t size)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	size_t start = size >= 3 && !memcmp(text, byte_order_mark, 3) ? 3 : 0;
	char *minor;

	lexer_start(lexer, &module->translation, text + start, size - start, 1);
	if (!lexer_accept(lexer, ".version"))
		lexer_fail_expecting(lexer, "PTX, which starts with .version");
	module->version =
		10 * (uint32_t)strtoul(lexer_take(lexer, TOKEN_NUMBER, "a version"), &minor, 10);
	module->version += *minor == '.' ? (uint32_t)strtoul(minor + 1, NULL, 10) : 0;

	lexer_expect(lexer, ".target");
	do {
		const char *target = lexer_take(lexer, TOKEN_WORD, "a target");

		if (!strncmp(target, "sm_", 3) || !strncmp(target, "compute_", 8)) {
			module->target = target;
			module->layout.architecture =
				(uint32_t)strtoul(strchr(target, '_') + 1, NULL, 10);
		} else if (!strncmp(target, "texmode_", 8)) {
			module->texture_mode = target;
		}
	} while (lexer_accept(lexer, ",") || lexer_accept(lexer, ".target"));

	uint32_t line = lexer->token.line;

	/* Without it, addresses are as wide as the host's. */
	if (lexer_accept(lexer, ".address_size") && parse_count(lexer, UINT64_MAX) != 64)
		fail_at(&module->translation, line, "only PTX with .address_size 64 is supported");
	module->after_header = lexer->token.start;
}

void parse_module(struct ptx_module *module, const char *text, size_t size)
{
	struct parser parser = {
		.module = module,
		.filter = { .starts_with['.'] = true, .visit = note_word, .data = &parser },
	};

	parse_header(module, &parser.lexer, text, size);
	while (parser.lexer.token.kind != TOKEN_END)
		parse_declaration(&parser);
}

static const char supplied_prefix[] = "cudaCG";

bool may_need_supplied_functions(const char *text, size_t size)
{
	return memmem(text, size, supplied_prefix, strlen(supplied_prefix));
}

void supply_functions(struct ptx_module *module)
{
	static const char text[] =
#include "translate/grid-group.inc"
		;
	struct parser parser = {
		.module = module,
		.filter = { .starts_with['.'] = true, .visit = note_word, .data = &parser },
	};
	bool is_needed = false;

	/* A device link may have brought NVIDIA's, which call into its driver. */
	FOR_EACH (symbol, &module->symbols) {
		if (symbol->kind == SYMBOL_FUNCTION &&
		    !strncmp(symbol->name, supplied_prefix, strlen(supplied_prefix))) {
			symbol->linkage = LINKAGE_WEAK;
			is_needed = true;
		}
	}
	if (!is_needed)
		return;
	lexer_start(&parser.lexer, &module->translation, text, strlen(text), 1);
	while (parser.lexer.token.kind != TOKEN_END)
		parse_declaration(&parser);
}
