/*
 * Write a parsed module's declarations as ptxas wants them: prototypes, then variables, then
 * bodies. The parser has already chosen one of each name.
 *
 * A function that no kernel or variable leads to is dropped, as a linker drops it: it may call
 * what nothing defines, which ptxas refuses.
 */
#include <stdlib.h>
#include <string.h>

#include "translate/ptx/parse.h"

struct writer {
	struct ptx_module *module;
	struct translation *translation;
	struct map used;     /* the names that needed code or a first value holds */
	struct map declared; /* the variables written so far */
	symbol_list pending; /* needed functions whose bodies are still to be read */
	struct buffer *out;
};

static bool is_function(const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION;
}

static bool is_defined_kernel(const struct symbol *symbol)
{
	return is_function(symbol) && symbol->function.is_kernel && symbol->is_defined;
}

static bool is_used(const struct writer *writer, const struct symbol *symbol)
{
	return map_get_name(&writer->used, symbol->name);
}

/* SYMBOL itself, unless it is an alias. */
static struct symbol *resolve(const struct writer *writer, const struct symbol *symbol)
{
	return map_get_name(&writer->module->names, symbol->name);
}

static void note_use(struct writer *writer, const char *name, size_t length)
{
	struct symbol *symbol = map_get(&writer->module->names, name, length);

	if (!symbol || map_get(&writer->used, name, length))
		return;
	if (!is_used(writer, symbol) && is_function(symbol) && symbol->is_defined &&
	    !symbol->function.is_kernel)
		APPEND(writer->translation, &writer->pending, symbol);
	translation_bind(writer->translation, &writer->used, symbol->name, symbol);
	translation_bind(writer->translation, &writer->used,
			 translation_copy(writer->translation, name, length), symbol);
}

static void start_body(struct writer *writer, struct lexer *lexer, const struct function *function)
{
	lexer_start(lexer, writer->translation, function->body, function->body_size,
		    function->body_line);
}

static void find_uses(struct writer *writer)
{
	FOR_EACH (symbol, &writer->module->symbols) {
		if (is_defined_kernel(symbol))
			APPEND(writer->translation, &writer->pending, symbol);
		else if (!is_function(symbol))
			FOR_EACH (address, &symbol->variable.addresses)
				note_use(writer, address.name, strlen(address.name));
	}
	while (writer->pending.count) {
		const struct symbol *symbol = writer->pending.items[--writer->pending.count];
		struct lexer lexer;

		start_body(writer, &lexer, &symbol->function);
		for (; lexer.token.kind != TOKEN_END; lexer_advance(&lexer))
			if (lexer.token.kind == TOKEN_WORD)
				note_use(writer, lexer.token.start, lexer.token.length);
	}
}

static void write_text(struct writer *writer, const char *start, const char *end)
{
	buffer_add(writer->out, start, end - start);
}

static void write_linkage(struct writer *writer, enum linkage linkage, bool is_defined)
{
	static const char *const words[] = {
		[LINKAGE_PRIVATE] = "", [LINKAGE_WEAK] = ".weak ", [LINKAGE_PUBLIC] = ".visible "
	};

	buffer_add_text(writer->out, is_defined ? words[linkage] : ".extern ");
}

/* A function's prototype must repeat its directives, and a kernel's may have none. */
static void write_prototype(struct writer *writer, const struct symbol *symbol)
{
	const struct spelling *spelling = &symbol->spelling;

	write_linkage(writer, symbol->linkage, resolve(writer, symbol)->is_defined);
	write_text(writer, spelling->start,
		   symbol->function.is_kernel ? spelling->head_end : spelling->end);
	/* What was copied may end in a comment. */
	buffer_add_text(writer->out, "\n;\n");
}

static void write_variable(struct writer *writer, struct symbol *symbol, bool as_definition)
{
	const struct spelling *spelling = &symbol->spelling;

	write_linkage(writer, symbol->linkage, as_definition);
	write_text(writer, spelling->start, spelling->type_end);
	buffer_add_text(writer->out, symbol->name);
	if (symbol->variable.register_count)
		buffer_printf(writer->out, "<%u>", symbol->variable.register_count);
	write_text(writer, spelling->dimensions,
		   as_definition ? spelling->end : spelling->head_end);
	buffer_add_text(writer->out, ";\n");
	translation_bind(writer->translation, &writer->declared, symbol->name, symbol);
}

static void declare_pointed_to(struct writer *writer, const struct symbol *owner)
{
	FOR_EACH (address, &owner->variable.addresses) {
		struct symbol *target = map_get_name(&writer->module->names, address.name);

		if (target && !is_function(target) &&
		    !map_get_name(&writer->declared, target->name))
			write_variable(writer, target, false);
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct symbol *first = *(const struct symbol *const *)left;
	const struct symbol *second = *(const struct symbol *const *)right;
	const char *one = first->spelling.dimensions;
	const char *other = second->spelling.dimensions;

	return one == other ? strcmp(first->name, second->name) : one < other ? -1 : 1;
}

/* In the order of their definitions, so that only another module's need be declared ahead. */
static void write_variables(struct writer *writer)
{
	symbol_list variables = { 0 };

	FOR_EACH (symbol, &writer->module->thread_variables)
		write_variable(writer, symbol, true);
	FOR_EACH (symbol, &writer->module->symbols)
		if (!is_function(symbol) && !symbol->variable.is_in_body &&
		    (symbol->is_defined || is_used(writer, symbol)))
			APPEND(writer->translation, &variables, symbol);
	if (variables.count)
		qsort(variables.items, variables.count, sizeof *variables.items, compare_places);
	FOR_EACH (symbol, &variables) {
		declare_pointed_to(writer, symbol);
		if (symbol->is_defined || !map_get_name(&writer->declared, symbol->name))
			write_variable(writer, symbol, symbol->is_defined);
	}
}

/* A prototype in a body is left out: it has been written, and may now disagree about linkage. */
static void write_function(struct writer *writer, const struct symbol *symbol)
{
	const char *copied = symbol->spelling.start;
	struct lexer lexer;

	write_linkage(writer, symbol->linkage, true);
	start_body(writer, &lexer, &symbol->function);
	while (lexer.token.kind != TOKEN_END) {
		const char *start = lexer.token.start;

		while (lexer_accept(&lexer, ".extern") || lexer_accept(&lexer, ".visible") ||
		       lexer_accept(&lexer, ".weak"))
			continue;
		if (!lexer_sees(&lexer, ".func")) {
			lexer_advance(&lexer);
			continue;
		}
		write_text(writer, copied, start);
		parse_function_head(&lexer);
		lexer_accept(&lexer, ";");
		copied = lexer.token.start;
	}
	write_text(writer, copied, lexer.end);
	buffer_add_text(writer->out, "\n\n");
}

void write_declarations(struct ptx_module *module, struct buffer *out)
{
	struct writer writer = { .module = module,
				 .translation = &module->translation,
				 .out = out };

	find_uses(&writer);
	FOR_EACH (symbol, &module->symbols)
		if (is_function(symbol) && is_used(&writer, symbol))
			write_prototype(&writer, symbol);
	write_variables(&writer);
	FOR_EACH (symbol, &module->symbols)
		if (is_defined_kernel(symbol) ||
		    (is_function(symbol) && symbol->is_defined && is_used(&writer, symbol)))
			write_function(&writer, symbol);
	FOR_EACH (symbol, &module->symbols)
		if (resolve(&writer, symbol) != symbol && is_used(&writer, symbol))
			buffer_printf(out, ".alias %s, %s;\n", symbol->name,
				      resolve(&writer, symbol)->name);
}
