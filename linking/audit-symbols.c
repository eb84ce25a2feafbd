/* The set's global symbols: which are defined twice, and which not at all. */
#include <stdlib.h>

#include "linking/audit-set.h"
#include "symbols/name-text.h"

/* The table's entries and keys, and the results that are sorted, all start with a name. */
static hashval_t hash_name(const void *item)
{
	return htab_hash_string(*(const char *const *)item);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int have_same_name(const void *left, const void *right)
{
	return compare_names(left, right) == 0;
}

struct set_symbol *set_find(const struct audit_set *set, const char *name)
{
	return htab_find(set->by_name, &name);
}

static struct set_symbol *enter_name(struct audit_set *set, const char *name, struct buffer *all)
{
	struct arena *arena = &set->audit->arena;
	const char *default_version = name[0] == '?' ? NULL : strstr(name, "@@");

	if (default_version)
		name = arena_copy(arena, name, default_version - name);

	void **slot = name ? htab_find_slot(set->by_name, &name, INSERT) : NULL;
	if (!slot || *slot)
		return slot ? *slot : NULL;

	struct set_symbol *symbol = arena_allocate(arena, 1, sizeof *symbol);
	if (symbol) {
		symbol->name = name;
		buffer_add(all, &symbol, sizeof symbol);
	}
	*slot = symbol;
	return symbol;
}

static bool enter_symbol(struct audit_set *set, const struct set_member *member,
			 const struct symbol *symbol, struct buffer *all)
{
	/* A weak reference takes no member from an archive, and may stay undefined. */
	bool is_need = symbol->place == PLACE_UNDEFINED && symbol->binding == STB_GLOBAL &&
		       !symbol->is_debugging;

	if (!is_need && !symbol_is_offered(symbol))
		return true;

	struct set_symbol *entry = enter_name(set, symbol->name, all);
	struct mention *mention = arena_allocate(&set->audit->arena, 1, sizeof *mention);
	if (!entry || !mention)
		return false;
	mention->member = member;
	mention->is_strong = symbol->binding == STB_GLOBAL && symbol->place == PLACE_SECTION &&
			     !symbol->is_in_group && !set_member_is_shared(member);

	struct mentions *list = is_need ? &entry->needs : &entry->definitions;
	*(list->last ? &list->last->next : &list->first) = mention;
	list->last = mention;
	return true;
}

bool set_index_symbols(struct audit_set *set)
{
	struct buffer all = { 0 };

	set->by_name = htab_create_alloc(1024, hash_name, have_same_name, NULL, calloc, free);
	for (size_t i = 0; set->by_name && i < set->audit->member_count; i++) {
		const struct set_member *member = &set->members[i];

		for (size_t j = 0; !all.failed && j < member->object.symbol_count; j++)
			if (!enter_symbol(set, member, &member->object.symbols[j], &all))
				all.failed = true;
	}
	set->symbol_count = all.size / sizeof *set->symbols;
	set->symbols = list_keep(&all, &set->audit->arena);
	return set->by_name && set->symbols;
}

bool audit_find_duplicates(const struct audit_set *set)
{
	struct audit *audit = set->audit;
	struct buffer found = { 0 }, definers = { 0 };

	for (size_t i = 0; i < set->symbol_count; i++) {
		struct duplicate duplicate = { .name = set->symbols[i]->name };

		buffer_truncate(&definers, 0);
		for (struct mention *at = set->symbols[i]->definitions.first; at; at = at->next)
			if (at->is_strong)
				buffer_add(&definers, &at->member->member->label, sizeof(char *));
		found.failed |= definers.failed;
		duplicate.definer_count = definers.size / sizeof(char *);
		if (duplicate.definer_count < 2)
			continue;
		duplicate.definers = list_keep(&definers, &audit->arena);
		found.failed |= !duplicate.definers;
		buffer_add(&found, &duplicate, sizeof duplicate);
	}
	buffer_release(&definers);
	audit->duplicate_count = found.size / sizeof *audit->duplicates;
	audit->duplicates = list_keep(&found, &audit->arena);
	if (!audit->duplicates)
		return false;
	qsort(audit->duplicates, audit->duplicate_count, sizeof *audit->duplicates, compare_names);
	return true;
}

/* The linker makes these, or the start-up files that every link has. */
static bool comes_with_every_link(const char *name)
{
	static const char *const names[] = {
		"_DYNAMIC",
		"_GLOBAL_OFFSET_TABLE_",
		"_TLS_MODULE_BASE_",
		"__TMC_END__",
		"__bss_start",
		"__data_start",
		"__dso_handle",
		"__ehdr_start",
		"__etext",
		"__executable_start",
		"_edata",
		"_end",
		"_etext",
		"_fini",
		"_init",
		"_start",
		"data_start",
		"edata",
		"end",
		"etext",
	};
	static const char *const prefixes[] = {
		"__fini_array_", "__init_array_", "__preinit_array_",
		"__rela_iplt_",	 "__start_",	  "__stop_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return false;
}

/* A shared library names its own dependencies, so its needs do not count. */
static struct undefined_symbol count_needers(const struct set_symbol *symbol)
{
	struct undefined_symbol undefined = { .name = symbol->name };

	for (const struct mention *at = symbol->needs.first; at; at = at->next)
		if (!set_member_is_shared(at->member) && undefined.needer_count++ == 0)
			undefined.first_needer = at->member->member->label;
	return undefined;
}

bool audit_find_undefined(const struct audit_set *set)
{
	struct audit *audit = set->audit;
	struct buffer found = { 0 };

	for (size_t i = 0; i < set->symbol_count; i++) {
		const struct set_symbol *symbol = set->symbols[i];

		if (symbol->definitions.first || comes_with_every_link(symbol->name))
			continue;

		struct undefined_symbol undefined = count_needers(symbol);
		if (undefined.needer_count > 0)
			buffer_add(&found, &undefined, sizeof undefined);
	}
	audit->undefined_count = found.size / sizeof *audit->undefined;
	audit->undefined = list_keep(&found, &audit->arena);
	if (!audit->undefined)
		return false;
	qsort(audit->undefined, audit->undefined_count, sizeof *audit->undefined, compare_names);
	for (size_t i = 0; i < audit->undefined_count; i++)
		set_find(set, audit->undefined[i].name)->undefined = &audit->undefined[i];
	return true;
}
