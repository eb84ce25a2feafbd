/*
 * Demangling every symbol of a large link would take seconds. A similar name spells out the same
 * identifier, so only the symbols that hold a wanted identifier are demangled and compared.
 */
#include "diagnose/near-miss.h"

#include <ctype.h>

#include "symbols/name-text.h"

enum {
	KEYWORD_SIZE_LIMIT = 256,
	LIKENESS_LIMIT = 1000,
};

/* How well a near miss accounts for the failure. */
enum strength {
	STRENGTH_NONE,
	STRENGTH_SPELLING,
	STRENGTH_SYSTEM_NAME,
	STRENGTH_OTHER_SCOPE,
	STRENGTH_OTHER_ARGUMENTS,
	STRENGTH_OTHER_PARAMETERS,
	STRENGTH_LOCAL,
	STRENGTH_FIRM,
};

struct verdict {
	enum kind kind;
	enum strength strength;
};

struct candidate {
	struct unit *unit;
	const struct symbol *symbol;
	struct name name;
	bool is_system;
	bool is_visible;
};

struct miss_list {
	LIST_OF(struct near_miss *);
};

static const struct verdict no_verdict = { KIND_UNKNOWN, STRENGTH_NONE };

static const char *keyword_to_seek(const struct near_miss *miss)
{
	if (!name_is_llvm_abi_check(miss->wanted.mangled))
		return miss->wanted.keyword;
	return strstr(miss->wanted.mangled, "Enable") ? "DisableABIBreakingChecks"
						      : "EnableABIBreakingChecks";
}

void near_misses_add(struct near_misses *misses, const char *name, const struct unit *needer)
{
	if (misses->count == NEAR_MISS_LIMIT || map_get_name(&misses->by_name, name))
		return;

	struct near_miss *miss = ZONE_NEW(struct near_miss);
	miss->wanted = name_parse(name);
	miss->needer = needer;
	ZONE_ADD(misses, miss);
	*zone_slot(&misses->by_name, name) = miss;

	void **slot = zone_slot(&misses->by_keyword, keyword_to_seek(miss));
	if (!*slot)
		*slot = ZONE_NEW(struct miss_list);
	ZONE_ADD((struct miss_list *)*slot, miss);
}

const struct near_miss *near_misses_get(const struct near_misses *misses, const char *name)
{
	const struct near_miss *miss = map_get_name(&misses->by_name, name);

	return miss && miss->unit ? miss : NULL;
}

static struct verdict judge_same_name(const struct near_miss *miss, const struct candidate *found)
{
	enum content content = found->unit->binary->content;

	if (miss->wanted.abi != found->name.abi)
		return (struct verdict){ KIND_CXX_ABI_MISMATCH, STRENGTH_FIRM };
	if (!found->is_visible && found->unit != miss->needer && !found->is_system)
		return (struct verdict){ KIND_SYMBOL_NOT_EXPORTED, STRENGTH_LOCAL };
	if (!found->is_visible || !text_is(miss->wanted.mangled, found->symbol->name))
		return no_verdict;
	if (content == CONTENT_ARCHIVE)
		return (struct verdict){ KIND_ARCHIVE_WITHOUT_INDEX, STRENGTH_FIRM };
	return (struct verdict){ KIND_WRONG_LIBRARY_VERSION, STRENGTH_LOCAL };
}

static struct verdict judge_linkage(const struct near_miss *miss, const struct candidate *found)
{
	const struct name *cxx = found->name.is_cxx ? &found->name : &miss->wanted;
	bool is_scoped = !text_is(cxx->generic, cxx->last);

	if (cxx->is_template || found->unit == miss->needer || (is_scoped && found->is_system) ||
	    (found->name.is_cxx && !symbol_is_strong_export(found->symbol)))
		return no_verdict;
	if (!*cxx->parameters)
		return (struct verdict){ KIND_SIGNATURE_MISMATCH, STRENGTH_OTHER_SCOPE };
	if (is_scoped)
		return (struct verdict){ KIND_MISSING_EXTERN_C, STRENGTH_OTHER_SCOPE };
	return (struct verdict){ KIND_MISSING_EXTERN_C,
				 found->is_system ? STRENGTH_SYSTEM_NAME : STRENGTH_FIRM };
}

/* "Box" for "ns::Box::get", and "" for "get". */
static const char *innermost_scope(const struct name *name)
{
	struct words scopes = words_split(
		text_copy(name->generic, strlen(name->generic) - strlen(name->last)), ":");

	return scopes.count ? scopes.items[scopes.count - 1] : "";
}

/* Two classes often have a method of one name, and by custom a class's name has a capital. */
static bool may_be_misplaced(const struct name *wanted, const struct name *found)
{
	const char *scope = innermost_scope(wanted), *other = innermost_scope(found);

	if (!text_is(text_until(wanted->parameters, ")"), text_until(found->parameters, ")")))
		return false;
	return !*scope || !*other || text_is(scope, other) ||
	       !(isupper((unsigned char)*scope) || text_ends(wanted->parameters, " const"));
}

static struct verdict judge_overload(const struct name *wanted, const struct candidate *candidate)
{
	const struct name *found = &candidate->name;

	if (!text_is(wanted->generic, found->generic))
		return may_be_misplaced(wanted, found)
			       ? (struct verdict){ KIND_SIGNATURE_MISMATCH, STRENGTH_OTHER_SCOPE }
			       : no_verdict;
	if (wanted->is_template && !text_is(wanted->qualified, found->qualified))
		return (struct verdict){ KIND_TEMPLATE_NOT_INSTANTIATED, STRENGTH_OTHER_ARGUMENTS };

	/* An overload that the compiler instantiated by itself says nothing about this one. */
	if (wanted->is_template && candidate->symbol->binding == STB_WEAK &&
	    !text_is(text_until(wanted->parameters, ")"), text_until(found->parameters, ")")))
		return (struct verdict){ KIND_TEMPLATE_NOT_INSTANTIATED, STRENGTH_OTHER_ARGUMENTS };
	return (struct verdict){ KIND_SIGNATURE_MISMATCH, STRENGTH_OTHER_PARAMETERS };
}

static struct verdict judge(const struct near_miss *miss, const struct candidate *candidate)
{
	const struct name *wanted = &miss->wanted, *found = &candidate->name;
	const char *class = text_after(wanted->whole, "typeinfo for ");

	if (text_is(wanted->whole, found->whole))
		return judge_same_name(miss, candidate);
	if (!candidate->is_visible)
		return no_verdict;
	if (name_is_llvm_abi_check(wanted->mangled))
		return (struct verdict){ KIND_ABI_CHECKS_MISMATCH, STRENGTH_FIRM };
	if (class && text_is(class, text_after(found->whole, "vtable for ")))
		return (struct verdict){ KIND_RTTI_MISMATCH, STRENGTH_FIRM };
	if (name_class_of_table(wanted->whole) || !text_is(wanted->last, found->last))
		return no_verdict;
	if (wanted->is_cxx != found->is_cxx)
		return judge_linkage(miss, candidate);
	return candidate->is_system && !text_is(wanted->generic, found->generic)
		       ? no_verdict
		       : judge_overload(wanted, candidate);
}

static unsigned likeness(const char *first, const char *second)
{
	size_t size = strlen(first), other_size = strlen(second), start = 0, tail = 0;

	while (first[start] && first[start] == second[start])
		start++;
	while (tail < MIN(size, other_size) - start &&
	       first[size - 1 - tail] == second[other_size - 1 - tail])
		tail++;
	return (LIKENESS_LIMIT - 1) * (start + tail) / MAX(1, MAX(size, other_size));
}

static void keep_if_better(struct near_miss *miss, const struct candidate *candidate,
			   struct verdict verdict)
{
	unsigned score = verdict.strength * LIKENESS_LIMIT +
			 likeness(miss->wanted.whole, candidate->name.whole);

	if (verdict.strength == STRENGTH_NONE || score <= miss->score)
		return;
	miss->unit = candidate->unit;
	miss->found = candidate->name;
	miss->symbol = candidate->symbol;
	miss->kind = verdict.kind;
	miss->score = score;
	miss->is_firm = verdict.strength == STRENGTH_FIRM;
}

static void prepare(struct candidate *candidate)
{
	struct binary *binary = candidate->unit->binary;

	if (candidate->name.mangled)
		return;
	candidate->name = name_parse(candidate->symbol->name);
	if (binary->content == CONTENT_SHARED || binary->content == CONTENT_EXECUTABLE)
		candidate->is_visible =
			binary_find_export(binary, text_until(candidate->symbol->name, "@"), NULL);
	else
		candidate->is_visible = symbol_is_export(candidate->symbol);
}

static void try_keyword(struct near_misses *misses, struct candidate *candidate, const char *start,
			size_t size)
{
	char keyword[KEYWORD_SIZE_LIMIT];

	if (size >= sizeof keyword || strnlen(start, size) < size)
		return;
	*(char *)mempcpy(keyword, start, size) = '\0';
	FOR_EACH (miss, (const struct miss_list *)map_get_name(&misses->by_keyword, keyword)) {
		prepare(candidate);
		keep_if_better(miss, candidate, judge(miss, candidate));
	}
}

/* Fortran adds an underscore to a name, and may change its case. */
static void try_spellings(struct near_misses *misses, struct candidate *candidate)
{
	const char *name = candidate->symbol->name;

	FOR_EACH (miss, misses) {
		const char *wanted = miss->wanted.mangled;

		if (tolower((unsigned char)*wanted) != tolower((unsigned char)*name) ||
		    text_is(wanted, name))
			continue;

		bool is_fortran = text_ends(wanted, "_") != text_ends(name, "_") &&
				  strcasecmp(text_trim(wanted, "_"), text_trim(name, "_")) == 0;
		if (!is_fortran && !names_are_close(wanted, name))
			continue;
		prepare(candidate);
		keep_if_better(
			miss, candidate,
			is_fortran ? (struct verdict){ KIND_MISSING_EXTERN_C, STRENGTH_OTHER_SCOPE }
				   : (struct verdict){ KIND_UNKNOWN, STRENGTH_SPELLING });
	}
}

static void try_symbol(struct near_misses *misses, struct candidate candidate,
		       const bool *may_start)
{
	const char *name = candidate.symbol->name;

	if (!text_starts(name, "_Z")) {
		try_keyword(misses, &candidate, name, strcspn(name, ".@"));
		if (!candidate.is_system && symbol_is_export(candidate.symbol))
			try_spellings(misses, &candidate);
		return;
	}

	/* An identifier is its length, then its letters. Other digits may run into the length. */
	for (const char *at = name; *at; at++) {
		const char *letters = at;
		size_t size = 0;

		while (*letters >= '0' && *letters <= '9' && size < KEYWORD_SIZE_LIMIT)
			size = size * 10 + (*letters++ - '0');
		if (size && may_start[(uint8_t)(*letters + size)])
			try_keyword(misses, &candidate, letters, size);
	}
}

void near_misses_search(struct near_misses *misses, struct binary *binary, bool is_system)
{
	bool may_start[UINT8_MAX + 1] = { false };

	FOR_EACH (miss, misses) {
		const char *keyword = keyword_to_seek(miss);

		may_start[(uint8_t)(*keyword + strlen(keyword))] = true;
	}
	for (size_t i = 0; misses->count && i < binary->input.member_count; i++) {
		struct unit *unit = &binary->units[i];
		const struct object *object = unit_all_symbols(unit);

		for (size_t j = 0; j < object->symbol_count; j++) {
			const struct symbol *symbol = &object->symbols[j];

			if (symbol->place != PLACE_UNDEFINED && symbol->type != STT_FILE &&
			    symbol->type != STT_SECTION)
				try_symbol(
					misses,
					(struct candidate){ unit, symbol, .is_system = is_system },
					may_start);
		}
	}
}
