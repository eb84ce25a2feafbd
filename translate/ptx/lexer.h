/* PTX text as tokens, with one token of lookahead. */
#ifndef COCL_TRANSLATE_PTX_LEXER_H
#define COCL_TRANSLATE_PTX_LEXER_H

#include <limits.h>

#include "translate/translation.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,	 /* a name or an opcode, dots and all: ld.shared::cta.u32, %tid.x */
	TOKEN_DIRECTIVE, /* .reg */
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_PUNCTUATION,
};

struct token {
	enum token_kind kind;
	const char *start;
	size_t length;
	uint32_t line;
};

struct lexer {
	struct translation *translation;
	const char *next;
	const char *end;
	uint32_t line;
	uint32_t depth; /* of nested expressions and lists */
	struct token token;
};

void lexer_start(struct lexer *lexer, struct translation *translation, const char *text,
		 size_t size, uint32_t line);
void lexer_advance(struct lexer *lexer);

bool token_is(const struct token *token, const char *text);
bool lexer_sees(const struct lexer *lexer, const char *text);
bool lexer_accept(struct lexer *lexer, const char *text);
void lexer_expect(struct lexer *lexer, const char *text);

/* A copy of the token's text; then advance. WHAT is for the message if it is of another kind. */
const char *lexer_take(struct lexer *lexer, enum token_kind kind, const char *what);

/* Fail at the line of the current token. */
#define LEXER_FAIL(lexer, ...) fail_at((lexer)->translation, (lexer)->token.line, __VA_ARGS__)

/* Fail with "expected WHAT, found ...". */
_Noreturn void lexer_fail_expecting(struct lexer *lexer, const char *what);

/* Count one level of nesting, and fail past the limit. */
void lexer_enter(struct lexer *lexer);
void lexer_leave(struct lexer *lexer);

/* The words that someone wants to hear of. STATEMENT points just past the last ";". */
struct word_filter {
	bool starts_with[UCHAR_MAX + 1];
	void (*visit)(void *data, const char *statement, const struct token *word);
	void *data;
};

/*
 * Skip from the current "{" to its "}", much faster than by tokens, and return the end of that
 * text. FILTER may be null.
 */
const char *lexer_skip_braces(struct lexer *lexer, const struct word_filter *filter);

#endif
