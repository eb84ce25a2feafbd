/* The grammar rules that modules and function bodies share. */
#ifndef COCL_TRANSLATE_PTX_PARSE_H
#define COCL_TRANSLATE_PTX_PARSE_H

#include "translate/ptx/lexer.h"
#include "translate/ptx/syntax.h"

#define VARIABLE_SIZE_LIMIT (UINT64_C(1) << 40)

enum {
	DIMENSION_LIMIT = 8
};

/* Start LEXER on TEXT, and read as far as the first declaration. */
void parse_header(struct ptx_module *module, struct lexer *lexer, const char *text, size_t size);

/* A number or a constant expression. */
struct operand parse_constant(struct lexer *lexer);
uint64_t parse_integer(struct lexer *lexer);

/* An integer literal no larger than LIMIT. */
uint64_t parse_count(struct lexer *lexer, uint64_t limit);

bool sees_name(const struct lexer *lexer);

/* In a call, parentheses hold a list rather than an expression. */
struct operand parse_operand(struct lexer *lexer, bool in_call);

/* The bits of a constant as TYPE holds it. False if it is no constant of that type. */
bool constant_bits(const struct operand *constant, enum type type, uint64_t *bits);

/* Whether a declaration of variables starts here. */
bool sees_variables(const struct lexer *lexer);

/* A declaration, from its state space to its ";". Adds a symbol for each name. */
void parse_variables(struct lexer *lexer, symbol_list *symbols);

/* The bytes that one item takes at each depth of an initializer's braces. */
struct dimensions {
	uint64_t sizes[DIMENSION_LIMIT + 2];
	uint32_t count;
};

/* What follows "=". It gives an array with "[]" its size. */
void parse_initializer(struct lexer *lexer, struct variable *variable,
		       const struct dimensions *dimensions);

/* Optional results, the name, optional parameters. Returns the name. */
const char *parse_signature(struct lexer *lexer, struct function *function);

/* What is declared after the linkage, from ".entry" or ".func" up to any body. */
struct symbol *parse_function_head(struct lexer *lexer);

/* The directives that follow a signature. */
void parse_function_directives(struct lexer *lexer, struct function *function);

/* Skip a .pragma, .loc or .file. False if there is none here. */
bool skip_annotation(struct lexer *lexer);

/* The key of SYMBOL in a table of names. %r<9> and %r may both be declared. */
const char *symbol_key(struct translation *translation, const struct symbol *symbol);

/* legacy.c. Before PTX 1.4, a kernel declares its parameters in its body. */
bool has_parameters_in_body(const struct ptx_module *module, const struct symbol *function);

/* Rewrite the opcode of old PTX as today's would say the same. */
const char *modern_opcode(struct translation *translation, const struct ptx_module *module,
			  const char *opcode);

#endif
