/* Numbers and constant expressions. Where ptxas and the manual differ, ptxas is followed. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "translate/ptx/parse.h"

enum sign {
	SIGN_EITHER,
	SIGN_BOTH,
	SIGN_OR,
	SIGN_XOR,
	SIGN_AND,
	SIGN_EQUAL,
	SIGN_UNEQUAL,
	SIGN_LESS,
	SIGN_GREATER,
	SIGN_AT_MOST,
	SIGN_AT_LEAST,
	SIGN_SHIFT_LEFT,
	SIGN_SHIFT_RIGHT,
	SIGN_ADD,
	SIGN_SUBTRACT,
	SIGN_MULTIPLY,
	SIGN_DIVIDE,
	SIGN_REMAINDER,
	SIGN_NONE
};

/* A higher precedence binds tighter. */
static const struct {
	const char *text;
	int precedence;
} signs[SIGN_NONE + 1] = {
	[SIGN_EITHER] = { "||", 1 },	  [SIGN_BOTH] = { "&&", 2 },
	[SIGN_OR] = { "|", 3 },		  [SIGN_XOR] = { "^", 4 },
	[SIGN_AND] = { "&", 5 },	  [SIGN_EQUAL] = { "==", 6 },
	[SIGN_UNEQUAL] = { "!=", 6 },	  [SIGN_LESS] = { "<", 7 },
	[SIGN_GREATER] = { ">", 7 },	  [SIGN_AT_MOST] = { "<=", 7 },
	[SIGN_AT_LEAST] = { ">=", 7 },	  [SIGN_SHIFT_LEFT] = { "<<", 8 },
	[SIGN_SHIFT_RIGHT] = { ">>", 8 }, [SIGN_ADD] = { "+", 9 },
	[SIGN_SUBTRACT] = { "-", 9 },	  [SIGN_MULTIPLY] = { "*", 10 },
	[SIGN_DIVIDE] = { "/", 10 },	  [SIGN_REMAINDER] = { "%", 10 },
};

static struct operand integer(uint64_t bits, bool is_unsigned)
{
	return (struct operand){ .kind = OPERAND_INTEGER,
				 .is_unsigned = is_unsigned,
				 .bits = bits };
}

static struct operand real(double number)
{
	struct operand result = { .kind = OPERAND_F64 };

	memcpy(&result.bits, &number, sizeof number);
	return result;
}

static double double_from_bits(uint64_t bits)
{
	double number;

	memcpy(&number, &bits, sizeof number);
	return number;
}

static struct operand read_decimal_fraction(struct lexer *lexer, const char *text, char **end)
{
	locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);

	if (!plain)
		fail_at(lexer->translation, 0, "out of memory");

	double number = strtod_l(text, end, plain);

	freelocale(plain);
	return real(number);
}

/* A number that is too long wraps. */
static uint64_t read_digits(const char *text, uint32_t base, char **end)
{
	static const char digits[] = "0123456789abcdef";
	const char *digit;
	uint64_t number = 0;

	for (; *text && (digit = memchr(digits, *text | 0x20, base)); text++)
		number = number * base + (uint64_t)(digit - digits);
	*end = (char *)text;
	return number;
}

/* number = 0fHHHHHHHH | 0dHHHHHHHHHHHHHHHH | decimal fraction | integer in base 2, 8, 10 or 16 */
static struct operand parse_number(struct lexer *lexer)
{
	if (lexer_accept(lexer, "WARP_SZ"))
		return integer(32, false);

	uint32_t line = lexer->token.line;
	const char *text = lexer_take(lexer, TOKEN_NUMBER, "a number");
	char prefix = text[0] == '0' ? (char)(text[1] | 0x20) : '\0';
	struct operand number = integer(0, false);
	bool valid = true;
	char *end;

	if (prefix == 'f' || prefix == 'd') {
		number.kind = prefix == 'f' ? OPERAND_F32 : OPERAND_F64;
		number.bits = read_digits(text + 2, 16, &end);
		valid = end - text == (prefix == 'f' ? 10 : 18);
	} else if (prefix != 'x' && strpbrk(text, ".eE")) {
		number = read_decimal_fraction(lexer, text, &end);
	} else {
		bool has_letter = prefix == 'x' || prefix == 'b';
		uint32_t base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix ? 8 : 10;
		const char *digits = has_letter ? text + 2 : text;

		number.bits = read_digits(digits, base, &end);
		valid = end > digits;
		number.is_unsigned = *end == 'U' || number.bits > INT64_MAX;
		end += *end == 'U';
	}
	if (!valid || *end)
		fail_at(lexer->translation, line, "'%.40s' is not a valid number", text);
	return number;
}

uint64_t parse_count(struct lexer *lexer, uint64_t limit)
{
	uint32_t line = lexer->token.line;
	struct operand number = parse_number(lexer);

	if (number.kind != OPERAND_INTEGER || number.bits > limit)
		fail_at(lexer->translation, line, "expected a whole number of at most %ju",
			(uintmax_t)limit);
	return number.bits;
}

static uint64_t integer_bits(struct lexer *lexer, struct operand number)
{
	if (number.kind != OPERAND_INTEGER)
		LEXER_FAIL(lexer, "expected a whole number");
	return number.bits;
}

/* The manual forbids arithmetic on a 0f constant, and ptxas makes nonsense of it. */
static double real_value(struct lexer *lexer, struct operand number)
{
	if (number.kind != OPERAND_F64)
		LEXER_FAIL(lexer, "%s cannot be part of this expression",
			   number.kind == OPERAND_F32 ? "a 0f constant" : "a whole number");
	return double_from_bits(number.bits);
}

static struct operand negate(struct lexer *lexer, struct operand number)
{
	if (number.kind == OPERAND_INTEGER)
		return integer(-number.bits, number.is_unsigned);
	return real(-real_value(lexer, number));
}

static struct operand parse_unary(struct lexer *lexer);

/* After "(": (".s64" | ".u64") ")" unary | constant ")" */
static struct operand parse_parenthesised(struct lexer *lexer)
{
	bool is_unsigned = lexer_accept(lexer, ".u64");

	if (is_unsigned || lexer_accept(lexer, ".s64")) {
		lexer_expect(lexer, ")");
		return integer(integer_bits(lexer, parse_unary(lexer)), is_unsigned);
	}

	struct operand result = parse_constant(lexer);

	lexer_expect(lexer, ")");
	return result;
}

/* unary = ("-" | "+" | "~" | "!") unary | "(" parenthesised | number */
static struct operand parse_unary(struct lexer *lexer)
{
	struct operand result;

	lexer_enter(lexer);
	if (lexer_accept(lexer, "-"))
		result = negate(lexer, parse_unary(lexer));
	else if (lexer_accept(lexer, "+"))
		result = parse_unary(lexer);
	else if (lexer_accept(lexer, "~"))
		result = integer(~integer_bits(lexer, parse_unary(lexer)), true);
	else if (lexer_accept(lexer, "!"))
		result = integer(!integer_bits(lexer, parse_unary(lexer)), false);
	else if (lexer_accept(lexer, "("))
		result = parse_parenthesised(lexer);
	else
		result = parse_number(lexer);
	lexer_leave(lexer);
	return result;
}

static enum sign next_sign(const struct lexer *lexer)
{
	enum sign sign = 0;

	while (sign < SIGN_NONE && !lexer_sees(lexer, signs[sign].text))
		sign++;
	return sign;
}

static bool is_comparison(enum sign sign)
{
	return sign >= SIGN_EQUAL && sign <= SIGN_AT_LEAST;
}

static struct operand compare(enum sign sign, bool less, bool equal, bool greater)
{
	const bool answers[] = {
		[SIGN_EQUAL] = equal,
		[SIGN_UNEQUAL] = !equal,
		[SIGN_LESS] = less,
		[SIGN_GREATER] = greater,
		[SIGN_AT_MOST] = less || equal,
		[SIGN_AT_LEAST] = greater || equal,
	};

	return integer(answers[sign], false);
}

static void check_divisor(struct lexer *lexer, bool is_zero)
{
	if (is_zero)
		LEXER_FAIL(lexer, "a constant is divided by zero");
}

static struct operand apply_to_reals(struct lexer *lexer, enum sign sign, double left, double right)
{
	if (is_comparison(sign))
		return compare(sign, left<right, left == right, left> right);
	switch (sign) {
	case SIGN_ADD:
		return real(left + right);
	case SIGN_SUBTRACT:
		return real(left - right);
	case SIGN_MULTIPLY:
		return real(left * right);
	case SIGN_DIVIDE:
		check_divisor(lexer, right == 0);
		return real(left / right);
	default:
		LEXER_FAIL(lexer, "'%s' needs whole numbers", signs[sign].text);
	}
}

static uint64_t divide(uint64_t left, uint64_t right, bool is_unsigned)
{
	if (is_unsigned)
		return left / right;
	return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
}

/* A shift has the type of its left side, and a remainder is always unsigned. */
static struct operand apply_to_integers(struct lexer *lexer, enum sign sign, struct operand first,
					struct operand second)
{
	bool is_unsigned = first.is_unsigned || second.is_unsigned;
	uint64_t left = first.bits;
	uint64_t right = second.bits;
	bool less = is_unsigned ? left < right : (int64_t)left < (int64_t)right;

	switch (sign) {
	case SIGN_EITHER:
		return integer(left || right, false);
	case SIGN_BOTH:
		return integer(left && right, false);
	case SIGN_OR:
		return integer(left | right, is_unsigned);
	case SIGN_XOR:
		return integer(left ^ right, is_unsigned);
	case SIGN_AND:
		return integer(left & right, is_unsigned);
	case SIGN_SHIFT_LEFT:
		return integer(left << (right % 64), first.is_unsigned);
	case SIGN_SHIFT_RIGHT:
		if (first.is_unsigned)
			return integer(left >> (right % 64), true);
		return integer((uint64_t)((int64_t)left >> (right % 64)), false);
	case SIGN_ADD:
		return integer(left + right, is_unsigned);
	case SIGN_SUBTRACT:
		return integer(left - right, is_unsigned);
	case SIGN_MULTIPLY:
		return integer(left * right, is_unsigned);
	case SIGN_DIVIDE:
		check_divisor(lexer, right == 0);
		return integer(divide(left, right, is_unsigned), is_unsigned);
	case SIGN_REMAINDER:
		check_divisor(lexer, right == 0);
		return integer(left % right, true);
	default:
		return compare(sign, less, left == right, !less && left != right);
	}
}

static struct operand parse_binary(struct lexer *lexer, int weakest)
{
	struct operand left = parse_unary(lexer);

	for (enum sign sign; signs[sign = next_sign(lexer)].precedence >= weakest;) {
		lexer_advance(lexer);

		struct operand right = parse_binary(lexer, signs[sign].precedence + 1);

		if (left.kind == OPERAND_INTEGER && right.kind == OPERAND_INTEGER)
			left = apply_to_integers(lexer, sign, left, right);
		else
			left = apply_to_reals(lexer, sign, real_value(lexer, left),
					      real_value(lexer, right));
	}
	return left;
}

/* constant = binary ["?" constant ":" constant] */
struct operand parse_constant(struct lexer *lexer)
{
	struct operand condition = parse_binary(lexer, 1);

	if (!lexer_accept(lexer, "?"))
		return condition;
	lexer_enter(lexer);

	struct operand if_true = parse_constant(lexer);

	lexer_expect(lexer, ":");

	struct operand if_false = parse_constant(lexer);

	lexer_leave(lexer);
	return integer_bits(lexer, condition) ? if_true : if_false;
}

uint64_t parse_integer(struct lexer *lexer)
{
	return integer_bits(lexer, parse_constant(lexer));
}

static uint32_t single_bits(float number)
{
	uint32_t bits;

	memcpy(&bits, &number, sizeof bits);
	return bits;
}

/* ptxas never widens a 0f constant: where 64 bits are wanted, it gives the low 32. */
bool constant_bits(const struct operand *constant, enum type type, uint64_t *bits)
{
	struct operand number = *constant;

	if (number.kind == OPERAND_INTEGER && type_is_float(type))
		number = real((double)(int64_t)number.bits);
	if (number.kind == OPERAND_INTEGER) {
		*bits = type == TYPE_PRED ? number.bits != 0 : number.bits & type_mask(type);
		return true;
	}
	if (number.kind == OPERAND_F64 && type_bits(type) == 32)
		*bits = single_bits((float)double_from_bits(number.bits));
	else
		*bits = number.bits & type_mask(type);
	return (number.kind == OPERAND_F32 || number.kind == OPERAND_F64) &&
	       (type_bits(type) >= 32 || type_facts[type].class == CLASS_BITS);
}
