#include "symbols/name-text.h"

size_t operator_length(const char *name, const char *at)
{
	if (*at != 'o' || !text_starts(at, "operator") || (at > name && is_name_character(at[-1])))
		return 0;

	const char *sign = at + strlen("operator");
	size_t size = strspn(sign, "+-*/%^&|~!=<>,");
	if (text_starts(sign, "()") || text_starts(sign, "[]"))
		size = 2;
	return size > 0 ? sign + size - at : 0;
}

/* What follows the bracket that closes the one at AT. */
static const char *skip_brackets(const char *at, char open, char close)
{
	size_t depth = 0;

	do {
		depth += *at == open;
		depth -= *at == close;
		at++;
	} while (*at && depth > 0);
	return at;
}

void name_add_outline(struct buffer *out, const char *name)
{
	for (const char *at = name; *at;) {
		size_t size = operator_length(name, at);

		if (size > 0) {
			buffer_add(out, at, size);
			at += size + (at[size] == ' ');
		} else if (*at == '<') {
			at = skip_brackets(at, '<', '>');
		} else if (*at == '[' && text_starts(at, "[abi:")) {
			at = skip_brackets(at, '[', ']');
		} else if (*at == '_' &&
			   (text_starts(at, "__cxx11::") || text_starts(at, "__1::"))) {
			at = strchr(at, ':') + strlen("::");
		} else if (*at == '(') {
			/* Parameters end the name, unless it is of something inside the function.
			 */
			at = skip_brackets(at, '(', ')');
			at += text_starts(at, " const") ? strlen(" const") : 0;
			if (!text_starts(at, "::"))
				return;
			buffer_add_text(out, "()");
		} else {
			size = 1 + strcspn(at + 1, "o<[_(");
			buffer_add(out, at, size);
			at += size;
		}
	}
}

const char *name_last_part(const char *outline)
{
	const char *colon = strrchr(outline, ':');

	return colon ? colon + 1 : outline;
}

/* The next character that counts: a space does only between two words. */
static char take_character(const char **at, char previous)
{
	if (**at == ' ') {
		*at += strspn(*at, " ");
		if (is_name_character(previous) && is_name_character(**at))
			return ' ';
	}
	return *(*at)++;
}

bool names_are_equal(const char *left, const char *right)
{
	for (char previous = ' '; previous != '\0';) {
		char next = take_character(&left, previous);

		if (next != take_character(&right, previous))
			return false;
		previous = next;
	}
	return true;
}

static bool same_letter(char left, char right)
{
	return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* An edit adds, drops or changes a character, or swaps two. */
static bool is_within_edits(const char *left, const char *right, unsigned edits)
{
	for (; *left && same_letter(*left, *right); right++)
		left++;
	if (!*left || !*right)
		return strlen(left) + strlen(right) <= edits;
	if (edits == 0)
		return false;

	bool is_swap = same_letter(left[0], right[1]) && same_letter(left[1], right[0]);
	return is_within_edits(left + 1, right + 1, edits - 1) ||
	       is_within_edits(left + 1, right, edits - 1) ||
	       is_within_edits(left, right + 1, edits - 1) ||
	       (is_swap && is_within_edits(left + 2, right + 2, edits - 1));
}

bool names_are_close(const char *left, const char *right)
{
	size_t size = strlen(right);

	return is_within_edits(left, right, (size >= 4) + (size >= 10));
}
