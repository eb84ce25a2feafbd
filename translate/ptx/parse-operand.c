/* The operands of instructions. */
#include "translate/ptx/parse.h"

static struct operand parse_list(struct lexer *lexer, enum operand_kind kind, const char *close)
{
	struct operand list = { .kind = kind };

	lexer_enter(lexer);
	if (!lexer_sees(lexer, close))
		do
			APPEND(lexer->translation, &list.items, parse_operand(lexer, false));
		while (lexer_accept(lexer, ","));
	lexer_expect(lexer, close);
	lexer_leave(lexer);
	return list;
}

bool sees_name(const struct lexer *lexer)
{
	return lexer->token.kind == TOKEN_WORD && !lexer_sees(lexer, "WARP_SZ");
}

static bool name_follows(const struct lexer *lexer)
{
	struct lexer ahead = *lexer;

	lexer_advance(&ahead);
	return sees_name(&ahead);
}

/* named = name [selector] ("[" operand "]" | [("+" | "-") constant]) */
static struct operand parse_named(struct lexer *lexer)
{
	struct operand named = { .name = lexer_take(lexer, TOKEN_WORD, "a name") };

	if (lexer->token.kind == TOKEN_DIRECTIVE)
		named.name = translation_printf(lexer->translation, "%s%s", named.name,
						lexer_take(lexer, TOKEN_DIRECTIVE, "a selector"));
	if (lexer_accept(lexer, "[")) {
		named.kind = OPERAND_ELEMENT;
		named.items = parse_list(lexer, OPERAND_ADDRESS, "]").items;
		if (named.items.count != 1)
			LEXER_FAIL(lexer, "expected one index");
	} else if (lexer_sees(lexer, "+") || lexer_sees(lexer, "-")) {
		named.bits = parse_integer(lexer);
	}
	return named;
}

/* single = "[" list "]" [".unified"] | "{" list "}" | ["!" | "-"] named | constant */
static struct operand parse_single(struct lexer *lexer, bool in_call)
{
	struct operand single;

	if (lexer_accept(lexer, "[")) {
		single = parse_list(lexer, OPERAND_ADDRESS, "]");
		lexer_accept(lexer, ".unified");
		return single;
	}
	if (lexer_accept(lexer, "{"))
		return parse_list(lexer, OPERAND_VECTOR, "}");
	if (in_call && lexer_accept(lexer, "("))
		return parse_list(lexer, OPERAND_GROUP, ")");

	bool negated = (lexer_sees(lexer, "!") || lexer_sees(lexer, "-")) && name_follows(lexer);

	if (negated)
		lexer_advance(lexer);
	if (!sees_name(lexer))
		return parse_constant(lexer);
	single = parse_named(lexer);
	single.negated = negated;
	return single;
}

/* operand = single ["|" single] */
struct operand parse_operand(struct lexer *lexer, bool in_call)
{
	struct operand first = parse_single(lexer, in_call);
	struct operand pair = { .kind = OPERAND_PAIR };

	if (!lexer_accept(lexer, "|"))
		return first;
	APPEND(lexer->translation, &pair.items, first);
	APPEND(lexer->translation, &pair.items, parse_single(lexer, false));
	return pair;
}
