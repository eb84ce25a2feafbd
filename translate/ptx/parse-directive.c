/* The heads of functions, and the directives that only inform ptxas or a debugger. */
#include "translate/ptx/parse.h"

enum {
	THREAD_LIMIT = 1 << 16
};

static void skip_numbers_and_strings(struct lexer *lexer)
{
	while (lexer->token.kind == TOKEN_NUMBER || lexer->token.kind == TOKEN_STRING)
		lexer_advance(lexer);
}

/*
 * These end with no ";", and need not end their line.
 *
 *   .file 1 "a.cu", 1339013327, 64118
 *   .loc 1 9 3, function_name info_string+16, inlined_at 1 21 3
 */
static void skip_source_position(struct lexer *lexer)
{
	do {
		if (lexer_accept(lexer, "function_name")) {
			lexer_advance(lexer);
			lexer_accept(lexer, "+");
		} else {
			lexer_accept(lexer, "inlined_at");
		}
		skip_numbers_and_strings(lexer);
	} while (lexer_accept(lexer, ","));
}

bool skip_annotation(struct lexer *lexer)
{
	if (lexer_accept(lexer, ".loc") || lexer_accept(lexer, ".file")) {
		skip_source_position(lexer);
		return true;
	}
	if (!lexer_accept(lexer, ".pragma"))
		return false;
	do
		lexer_take(lexer, TOKEN_STRING, "a string");
	while (lexer_accept(lexer, ","));
	lexer_expect(lexer, ";");
	return true;
}

/* Returns their product. */
static uint64_t parse_extent(struct lexer *lexer, uint32_t extent[3])
{
	extent[0] = (uint32_t)parse_count(lexer, THREAD_LIMIT);
	for (int axis = 1; axis < 3; axis++)
		extent[axis] =
			lexer_accept(lexer, ",") ? (uint32_t)parse_count(lexer, THREAD_LIMIT) : 1;
	return (uint64_t)extent[0] * extent[1] * extent[2];
}

/* A function that is only declared needs no ";", so what follows may be another declaration. */
static bool sees_declaration(const struct lexer *lexer)
{
	static const char *const starts[] = { ".alias", ".common",  ".entry",	".extern",
					      ".func",	".section", ".visible", ".weak" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (lexer_sees(lexer, starts[i]))
			return true;
	return sees_variables(lexer);
}

/* Those that only tune ptxas are dropped. */
void parse_function_directives(struct lexer *lexer, struct function *function)
{
	uint32_t extent[3];

	while (lexer->token.kind == TOKEN_DIRECTIVE && !sees_declaration(lexer)) {
		if (lexer_accept(lexer, ".maxntid")) {
			uint64_t threads = parse_extent(lexer, extent);

			function->max_threads = (uint32_t)MIN(threads, THREAD_LIMIT);
		} else if (lexer_accept(lexer, ".minnctapersm")) {
			uint64_t blocks = parse_extent(lexer, extent);

			function->least_blocks = (uint32_t)MIN(blocks, THREAD_LIMIT);
		} else if (lexer_accept(lexer, ".reqntid")) {
			parse_extent(lexer, function->required_block);
		} else if (lexer_accept(lexer, ".reqnctapercluster")) {
			function->needs_clusters |= parse_extent(lexer, extent) > 1;
		} else if (!skip_annotation(lexer)) {
			lexer_advance(lexer);
			if (lexer->token.kind == TOKEN_NUMBER)
				parse_extent(lexer, extent);
		}
	}
}

/* head = (".entry" | ".func") signature directives */
struct symbol *parse_function_head(struct lexer *lexer)
{
	struct symbol *symbol = NEW(lexer->translation, struct symbol);

	symbol->kind = SYMBOL_FUNCTION;
	symbol->line = lexer->token.line;
	symbol->function.is_kernel = lexer_sees(lexer, ".entry");
	symbol->spelling.start = lexer->token.start;
	lexer_advance(lexer);
	symbol->name = parse_signature(lexer, &symbol->function);
	symbol->spelling.head_end = lexer->token.start;
	parse_function_directives(lexer, &symbol->function);
	symbol->spelling.end = lexer->token.start;
	return symbol;
}
