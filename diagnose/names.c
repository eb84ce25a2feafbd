#include "diagnose/names.h"

#include "api/table.h"
#include "symbols/demangle.h"
#include "symbols/name-text.h"

enum {
	PROSE_NAME_LIMIT = 120
};

struct respelling {
	const char *old;
	const char *replacement;
};

/* In order. These make a name read the same under each C++ library and ABI. */
static const struct respelling neutral_spellings[] = {
	{ "__cxx11::", "" },
	{ "[abi:cxx11]", "" },
	{ "std::__1::", "std::" },
	{ "std::__ndk1::", "std::" },
	{ "(anonymous namespace)::", "" },
	{ " >", ">" },
	{ "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string" },
	{ "std::basic_istream<char, std::char_traits<char>>", "std::istream" },
	{ "std::basic_ostream<char, std::char_traits<char>>", "std::ostream" },
	{ "std::basic_iostream<char, std::char_traits<char>>", "std::iostream" },
};

const char *name_demangle(const char *name)
{
	return demangle(zone_arena(), name, DEMANGLE_FULL);
}

static const char *neutral(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(neutral_spellings); i++)
		text = text_replace(text, neutral_spellings[i].old,
				    neutral_spellings[i].replacement);
	return text;
}

/* What follows "operator" may hold brackets that are not a template's. */
static const char *find_operator(const char *text)
{
	for (const char *at = text; (at = strstr(at, "operator")); at++)
		if ((at == text || at[-1] == ':') && !is_name_character(at[strlen("operator")]))
			return at;
	return NULL;
}

static const char *without_template_arguments(const char *text)
{
	const char *operator_name = find_operator(text);
	struct buffer result = { 0 };
	int depth = 0;

	for (; *text && text != operator_name; text++) {
		depth += *text == '<';
		if (depth == 0)
			buffer_add(&result, text, 1);
		depth -= *text == '>' && depth > 0;
	}
	buffer_add_text(&result, text);
	return text_take(&result);
}

static const char *last_component(const char *generic)
{
	const char *operator_name = find_operator(generic);
	const char *colon = strrchr(generic, ':');

	if (operator_name)
		return operator_name;
	return colon ? colon + 1 : generic;
}

/* The last identifier that the mangled form spells out; for an operator, its class. */
static const char *find_keyword(const struct name *name)
{
	const char *operator_name = find_operator(name->generic);
	const char *text = name->generic;

	if (operator_name)
		text = operator_name == text ? name->parameters
					     : text_copy(text, operator_name - text);
	struct words words = words_split(text, ":~ (),<>&*");
	while (words.count--)
		if (strstr(name->mangled, words.items[words.count]))
			return words.items[words.count];
	return name->mangled;
}

enum cxx_abi name_abi(const char *name)
{
	if (strstr(name, "St3__1") || strstr(name, "std::__1::"))
		return CXX_ABI_LIBCXX;
	return strstr(name, "cxx11") ? CXX_ABI_CXX11 : CXX_ABI_UNMARKED;
}

struct name name_parse(const char *mangled)
{
	/* Without a version, or a suffix such as ".constprop.0". */
	const char *plain = text_until(mangled, "@.");
	struct name name = { .mangled = mangled, .abi = name_abi(plain) };

	name.whole = neutral(name_demangle(plain));
	name.is_cxx = !text_is(name.whole, plain);
	name.qualified = neutral(demangle(zone_arena(), plain, DEMANGLE_NO_PARAMETERS));
	name.generic = without_template_arguments(name.qualified);
	name.last = last_component(name.generic);
	name.is_template = !text_is(name.generic, name.qualified);

	const char *start = strstr(name.whole, text_format("%s(", name.qualified));
	name.parameters = start ? start + strlen(name.qualified) : "";
	name.keyword = find_keyword(&name);
	return name;
}

const char *name_for_prose(const char *name)
{
	const char *text = text_replace(
		name_demangle(name),
		"basic_string<char, std::char_traits<char>, std::allocator<char> >", "string");

	return text_shorten(text, PROSE_NAME_LIMIT);
}

static bool ends_a_piece(char character)
{
	return character && strchr("(),<>", character);
}

static const char *quote_piece(const char *text, size_t start, size_t tail)
{
	const char *piece = text_trim(text_copy(text + start, strlen(text) - start - tail), " ,");

	return *piece ? text_format("'%s'", text_shorten(piece, PROSE_NAME_LIMIT)) : "nothing";
}

const char *name_difference(const char *first, const char *second)
{
	size_t first_size = strlen(first), second_size = strlen(second);
	size_t start = 0, tail = 0;

	while (first[start] && first[start] == second[start])
		start++;
	while (start && !ends_a_piece(first[start - 1]))
		start--;
	while (tail < MIN(first_size, second_size) - start &&
	       first[first_size - 1 - tail] == second[second_size - 1 - tail])
		tail++;
	while (tail && !ends_a_piece(first[first_size - tail]))
		tail--;
	return text_format("%s against %s", quote_piece(first, start, tail),
			   quote_piece(second, start, tail));
}

const char *name_class_of_table(const char *name)
{
	static const char *const tables[] = { "vtable for ", "typeinfo for ", "VTT for " };
	const char *readable = name_demangle(name);

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (text_starts(readable, tables[i]))
			return text_after(readable, tables[i]);
	return NULL;
}

bool names_differ_in_digits(const char *first, const char *second)
{
	struct words one = words_split(first, "0123456789."),
		     other = words_split(second, "0123456789.");

	return !text_is(first, second) && text_is(words_join(&one, ""), words_join(&other, ""));
}

bool name_is_cuda(const char *name)
{
	return api_find(name) != NULL;
}

bool name_is_from_libm(const char *name)
{
	static const char functions[] =
		"sin cos tan asin acos atan atan2 sinh cosh tanh sincos exp exp2 expm1 log log2 log10 "
		"log1p pow sqrt cbrt hypot ceil floor round lround rint trunc fmod fmin fmax fma erf "
		"erfc lgamma tgamma";
	bool has_type_letter = text_ends(name, "f") || text_ends(name, "l");

	return text_fits(name, functions) ||
	       (has_type_letter && text_fits(text_copy(name, strlen(name) - 1), functions));
}

bool name_needs_device_link(const char *name)
{
	return text_fits(name, "__cudaRegisterLinkedBinary* __fatbinwrap_*");
}

bool name_is_llvm_abi_check(const char *name)
{
	return strstr(name, "ableABIBreakingChecks") != NULL;
}
