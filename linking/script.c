#include "linking/script.h"

#define SPACES " \t\r\n"
#define PUNCTUATION "(){};,="

static const char *skip_blanks(const char *at)
{
	for (;;) {
		at += strspn(at, SPACES);
		if (*at == '#') {
			at = strchrnul(at, '\n');
		} else if (text_starts(at, "/*")) {
			const char *end = strstr(at + 2, "*/");

			at = end ? end + 2 : "";
		} else {
			return at;
		}
	}
}

/* A quoted word keeps its opening quote, so that it cannot pass for a keyword. */
static struct words read_tokens(const struct member *member)
{
	const char *at = text_copy((const char *)member->data, member->size);
	struct words tokens = { 0 };

	while (*(at = skip_blanks(at))) {
		size_t size = *at == '"' ? 1 + strcspn(at + 1, "\"")
					 : MAX(1, strcspn(at, SPACES PUNCTUATION));

		ZONE_ADD(&tokens, text_copy(at, size));
		at += size + (*at == '"' && at[size]);
	}
	return tokens;
}

static const char *unquote(const char *token)
{
	return token + (*token == '"');
}

/* Read INPUT(...) or GROUP(...) from after its keyword. Returns the index of its last token. */
static size_t read_inputs(struct script *script, const struct words *tokens, size_t index,
			  bool is_grouped)
{
	for (int depth = 0; index < tokens->count; index++) {
		const char *token = tokens->items[index];

		if (text_is(token, "("))
			depth++;
		else if (text_is(token, ")") && --depth <= 0)
			break;
		else if (!text_fits(token, ") , AS_NEEDED"))
			ZONE_ADD(script,
				 ((struct script_input){ unquote(token), is_grouped, depth > 1 }));
	}
	return index;
}

struct script script_read(const struct member *member)
{
	struct words tokens = read_tokens(member);
	struct script script = { 0 };

	for (size_t i = 0; i + 1 < tokens.count; i++) {
		const char *token = tokens.items[i], *next = tokens.items[i + 1];

		if (text_fits(token, "INPUT GROUP") && text_is(next, "("))
			i = read_inputs(&script, &tokens, i + 1, token[0] == 'G');
		else if (text_is(token, "INCLUDE"))
			ZONE_ADD(&script, ((struct script_input){ .word = unquote(next) }));
		else if (text_is(token, "SEARCH_DIR") && i + 2 < tokens.count)
			ZONE_ADD(&script.folders, unquote(tokens.items[i + 2]));
		else if (text_is(next, "="))
			ZONE_ADD(&script.provided, unquote(token));
		else if (!text_fits(token, "SECTIONS VERSION OUTPUT_FORMAT ENTRY EXTERN MEMORY"))
			continue;
		script.is_script = true;
	}
	return script;
}

struct words version_script_names(struct binary *binary)
{
	struct words tokens = read_tokens(binary_unit(binary)->member), names = { 0 };
	bool is_global = true;
	int depth = 0;

	for (size_t i = 0; i + 1 < tokens.count; i++) {
		const char *token = tokens.items[i];

		if (text_fits(token, "{ }")) {
			depth += token[0] == '{' ? 1 : -1;
			is_global |= depth == 0;
			continue;
		}
		if (text_fits(token, "global global:* local local:*")) {
			is_global = token[0] == 'g';
			token += strcspn(token, ":");
		}
		token += token[0] == ':';
		bool is_literal = token[0] == '"' || !strpbrk(token, "*?[;");
		if (depth > 0 && is_global && *token && is_literal &&
		    text_fits(tokens.items[i + 1], "; }"))
			ZONE_ADD(&names, unquote(token));
	}
	return names;
}
