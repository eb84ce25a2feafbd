#include "inventory/entry-filter.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "symbols/demangle.h"

static const char *skip_prefix(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static bool is_target_suffix(const char *text)
{
	return !*text || strcasecmp(text, "a") == 0 || strcasecmp(text, "f") == 0;
}

const char *filter_add_architectures(struct entry_filter *filter, char *list)
{
	for (const char *word; (word = strsep(&list, ","));) {
		const char *target = skip_prefix(skip_prefix(word, "sm_"), "compute_");
		size_t digits = strspn(target, "0123456789");

		if (!digits || !is_target_suffix(target + digits))
			return word;
		LIST_ADD(NULL, &filter->architectures, target);
	}
	return NULL;
}

const char *filter_add_kinds(struct entry_filter *filter, char *list)
{
	for (const char *word; (word = strsep(&list, ","));) {
		if (strcasecmp(word, "ptx") != 0 && strcasecmp(word, "cubin") != 0 &&
		    strcasecmp(word, "ltoir") != 0)
			return word;
		LIST_ADD(NULL, &filter->kinds, word);
	}
	return NULL;
}

bool filter_is_empty(const struct entry_filter *filter)
{
	return !filter->architectures.count && !filter->kinds.count && !filter->kernels.count;
}

void filter_release(struct entry_filter *filter)
{
	LIST_RELEASE(&filter->architectures);
	LIST_RELEASE(&filter->kinds);
	LIST_RELEASE(&filter->kernels);
}

static bool any_matches(const struct filter_words *words,
			bool (*matches)(const char *word, const char *text), const char *text)
{
	FOR_EACH (word, words)
		if (matches(word, text))
			return true;
	return !words->count;
}

static bool kind_matches(const char *word, const char *kind)
{
	return strcasecmp(word, kind) == 0;
}

/* 90 matches sm_90 and sm_90a; 90a matches only the second. */
static bool target_matches(const char *word, const char *target)
{
	const char *number = skip_prefix(target, "sm_");

	return strncasecmp(word, number, strlen(word)) == 0 &&
	       is_target_suffix(number + strlen(word));
}

/* A demangled name may hold '[' and '*', so it is first taken as it stands. */
static bool name_matches(const char *pattern, const char *name)
{
	return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

bool filter_accepts_symbol(const struct entry_filter *filter, const struct device_symbol *symbol)
{
	if (!filter->kernels.count)
		return true;
	if (symbol->kind != DEVICE_KERNEL)
		return false;

	const struct filter_words *patterns = &filter->kernels;
	struct arena arena = { 0 };
	bool accepted = any_matches(patterns, name_matches, symbol->name) ||
			any_matches(patterns, name_matches,
				    demangle(&arena, symbol->name, DEMANGLE_FULL)) ||
			any_matches(patterns, name_matches,
				    demangle(&arena, symbol->name, DEMANGLE_NO_PARAMETERS));

	arena_release(&arena);
	return accepted;
}

static bool has_accepted_symbol(const struct entry_filter *filter,
				const struct entry_symbols *entry)
{
	for (size_t i = 0; i < entry->count; i++)
		if (filter_accepts_symbol(filter, &entry->items[i]))
			return true;
	return false;
}

static bool select_by_kernel(const struct entry_filter *filter, struct fatbin_input *input,
			     struct error *error)
{
	struct entry_symbols *all = entry_symbols_read(input, error);

	if (!all)
		return false;
	for (size_t i = 0; i < input->entries.count; i++)
		input->entries.items[i].selected = has_accepted_symbol(filter, &all[i]);
	entry_symbols_release(all, input);
	return true;
}

bool filter_apply(const struct entry_filter *filter, struct fatbin_input *input,
		  struct error *error)
{
	if (filter->architectures.failed || filter->kinds.failed || filter->kernels.failed)
		return error_set(error, NULL, ENOMEM, "cannot go on");
	for (size_t i = 0; i < input->entries.count; i++) {
		struct entry_names names = entry_names_of(&input->entries.items[i].entry);

		input->entries.items[i].selected &=
			any_matches(&filter->kinds, kind_matches, names.kind) &&
			any_matches(&filter->architectures, target_matches, names.target);
	}
	return !filter->kernels.count || select_by_kernel(filter, input, error);
}
