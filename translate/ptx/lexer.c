#include "translate/ptx/lexer.h"

#include <string.h>

enum {
	NESTING_LIMIT = 200,
	TOKEN_SHOWN = 40
};

/* Not <ctype.h>: libcocl runs under its host program's locale. */
static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static bool is_name_part(char character)
{
	char lower = (char)(character | 0x20);

	return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_' ||
	       character == '$' || character == '%';
}

static bool is_blank(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r') || character == '\0';
}

static char peek(const struct lexer *lexer, size_t ahead)
{
	return ahead < (size_t)(lexer->end - lexer->next) ? lexer->next[ahead] : '\0';
}

static void skip_to_newline(struct lexer *lexer)
{
	const char *newline = memchr(lexer->next, '\n', lexer->end - lexer->next);

	lexer->next = newline ? newline : lexer->end;
}

static bool comes_next(const struct lexer *lexer, const char *text)
{
	return strlen(text) <= (size_t)(lexer->end - lexer->next) &&
	       !memcmp(lexer->next, text, strlen(text));
}

/* Of the C preprocessor's lines, ptxas takes only those that it leaves: #line 7 "f" and # 7 "f". */
static void skip_line_marker(struct lexer *lexer)
{
	do
		lexer->next++;
	while (peek(lexer, 0) == ' ' || peek(lexer, 0) == '\t');
	if (!is_digit(peek(lexer, 0)) && !comes_next(lexer, "line"))
		fail_at(lexer->translation, lexer->line,
			"this is not PTX until the C preprocessor has been run on it");
	skip_to_newline(lexer);
}

/* Line markers and old debugging data count as comments. */
static bool skip_comment(struct lexer *lexer)
{
	if (peek(lexer, 0) == '#') {
		skip_line_marker(lexer);
		return true;
	}
	if (peek(lexer, 0) == '@' && comes_next(lexer, "@@DWARF")) {
		skip_to_newline(lexer);
		return true;
	}
	if (peek(lexer, 0) != '/' || (peek(lexer, 1) != '/' && peek(lexer, 1) != '*'))
		return false;
	if (peek(lexer, 1) == '/') {
		skip_to_newline(lexer);
		return true;
	}

	const char *close = memmem(lexer->next + 2, lexer->end - lexer->next - 2, "*/", 2);

	if (!close)
		fail_at(lexer->translation, lexer->line, "a comment is not closed");
	for (; lexer->next < close + 2; lexer->next++)
		lexer->line += *lexer->next == '\n';
	return true;
}

static void skip_blanks(struct lexer *lexer)
{
	do {
		for (; lexer->next < lexer->end && is_blank(*lexer->next); lexer->next++)
			lexer->line += *lexer->next == '\n';
	} while (skip_comment(lexer));
}

/* A backslash escapes nothing. */
static void scan_string(struct lexer *lexer)
{
	for (lexer->next++; peek(lexer, 0) != '"'; lexer->next++)
		if (lexer->next == lexer->end || *lexer->next == '\n')
			fail_at(lexer->translation, lexer->line, "a string is not closed");
	lexer->next++;
}

static void scan_name(struct lexer *lexer, bool with_dots)
{
	for (lexer->next++;;) {
		char character = peek(lexer, 0);

		if (is_name_part(character) || (with_dots && character == '.'))
			lexer->next++;
		else if (character == ':' && peek(lexer, 1) == ':')
			lexer->next += 2;
		else
			return;
	}
}

static void scan_number(struct lexer *lexer)
{
	const char *start = lexer->next;

	scan_name(lexer, true);

	/* The sign of a decimal exponent, as in 1.5e-3, but not the minus in 0x1e-3. */
	bool decimal = lexer->next - start > 1 && !strchr("xXfFdD", start[1]);

	if (decimal && (lexer->next[-1] | 0x20) == 'e' &&
	    (peek(lexer, 0) == '-' || peek(lexer, 0) == '+'))
		scan_name(lexer, false);
}

static bool is_double_sign(char first, char second)
{
	if (second == '=')
		return strchr("<>=!", first);
	return second == first && strchr("<>&|", first);
}

static enum token_kind scan_token(struct lexer *lexer)
{
	char first = peek(lexer, 0);

	if (lexer->next == lexer->end)
		return TOKEN_END;
	if (is_digit(first) || (first == '.' && is_digit(peek(lexer, 1)))) {
		scan_number(lexer);
		return TOKEN_NUMBER;
	}
	if (first == '.' ||
	    (is_name_part(first) && (first != '%' || is_name_part(peek(lexer, 1))))) {
		scan_name(lexer, first != '.');
		return first == '.' ? TOKEN_DIRECTIVE : TOKEN_WORD;
	}
	if (first == '"') {
		scan_string(lexer);
		return TOKEN_STRING;
	}
	if (!strchr("{}()[]<>,;:=+-*/%&|^~!@?", first))
		fail_at(lexer->translation, lexer->line,
			"this is not PTX: it holds the byte 0x%02x", (unsigned char)first);
	lexer->next += is_double_sign(first, peek(lexer, 1)) ? 2 : 1;
	return TOKEN_PUNCTUATION;
}

void lexer_advance(struct lexer *lexer)
{
	skip_blanks(lexer);
	lexer->token.start = lexer->next;
	lexer->token.line = lexer->line;
	lexer->token.kind = scan_token(lexer);
	lexer->token.length = lexer->next - lexer->token.start;
}

void lexer_start(struct lexer *lexer, struct translation *translation, const char *text,
		 size_t size, uint32_t line)
{
	*lexer = (struct lexer){
		.translation = translation, .next = text, .end = text + size, .line = line
	};
	lexer_advance(lexer);
}

bool token_is(const struct token *token, const char *text)
{
	return token->length && token->start[0] == text[0] && token->length == strlen(text) &&
	       !memcmp(token->start, text, token->length);
}

bool lexer_sees(const struct lexer *lexer, const char *text)
{
	return token_is(&lexer->token, text);
}

bool lexer_accept(struct lexer *lexer, const char *text)
{
	if (!lexer_sees(lexer, text))
		return false;
	lexer_advance(lexer);
	return true;
}

void lexer_fail_expecting(struct lexer *lexer, const char *what)
{
	const struct token *token = &lexer->token;

	if (token->kind == TOKEN_END)
		fail_at(lexer->translation, token->line, "expected %s, but the text ends", what);
	fail_at(lexer->translation, token->line, "expected %s, found '%.*s'", what,
		(int)MIN(token->length, TOKEN_SHOWN), token->start);
}

void lexer_expect(struct lexer *lexer, const char *text)
{
	if (!lexer_accept(lexer, text))
		lexer_fail_expecting(lexer, translation_printf(lexer->translation, "'%s'", text));
}

const char *lexer_take(struct lexer *lexer, enum token_kind kind, const char *what)
{
	if (lexer->token.kind != kind)
		lexer_fail_expecting(lexer, what);

	const char *text =
		translation_copy(lexer->translation, lexer->token.start, lexer->token.length);

	lexer_advance(lexer);
	return text;
}

void lexer_enter(struct lexer *lexer)
{
	if (++lexer->depth > NESTING_LIMIT)
		LEXER_FAIL(lexer, "nested more than %d deep", NESTING_LIMIT);
}

void lexer_leave(struct lexer *lexer)
{
	lexer->depth--;
}

/* The name or the directive that starts here. */
static void visit_word(struct lexer *lexer, const char *statement, const struct word_filter *filter)
{
	struct token word = { .start = lexer->next, .line = lexer->line };

	scan_name(lexer, *word.start != '.');
	word.length = lexer->next - word.start;
	filter->visit(filter->data, statement, &word);
}

const char *lexer_skip_braces(struct lexer *lexer, const struct word_filter *filter)
{
	const char *statement = lexer->next;

	if (!lexer_sees(lexer, "{"))
		lexer_fail_expecting(lexer, "'{'");

	for (uint64_t depth = 1; depth;) {
		const char *at = lexer->next;

		if (at == lexer->end)
			LEXER_FAIL(lexer, "the text ends before this '{' is closed");
		if (*at == '"') {
			scan_string(lexer);
			continue;
		}
		if ((*at == '/' || *at == '#' || *at == '@') && skip_comment(lexer))
			continue;
		if (filter && filter->starts_with[(unsigned char)*at] && !is_name_part(at[-1])) {
			visit_word(lexer, statement, filter);
			continue;
		}
		if (*at == ';')
			statement = at + 1;
		lexer->line += *at == '\n';
		depth += *at == '{';
		depth -= *at == '}';
		lexer->next++;
	}

	const char *end = lexer->next;

	lexer_advance(lexer);
	return end;
}
