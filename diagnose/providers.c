#include "diagnose/providers.h"

#include "diagnose/names.h"
#include "diagnose/sources.h"
#include "diagnose/twins.h"

/* These define much of libc, so as to watch it. GCC's libcc1 is a plug-in for GDB. */
#define INTERPOSERS \
	"lib?san.* libhwasan.* libubsan.* libclang_rt.* libfakeroot* libc_malloc_debug.* libcc1.*"

enum {
	/* More shared definitions than this mean another copy of code that the link has. */
	OVERLAP_LIMIT = 8
};

struct provider *provider_create(struct inquiry *inquiry, const char *path)
{
	struct provider *provider = ZONE_NEW(struct provider);
	struct error error;

	provider->path = path;
	provider->is_foreign = path_is_installed(path);
	provider->step =
		(struct step){ .word = path, .mode = inquiry->line->last_mode, .is_users = true };
	if (!link_find_inputs(inquiry->line, &provider->step, &provider->inputs, &error))
		provider->inputs.count = 0;
	return provider;
}

const struct unit *provider_find_program(const struct provider *provider,
					 const struct link_symbols *symbols)
{
	FOR_EACH (input, &provider->inputs) {
		struct unit *unit = input->binary && input->binary->content != CONTENT_SHARED
					    ? binary_find_main(input->binary)
					    : NULL;

		FOR_EACH (symbol, unit ? symbols : NULL)
			if (offer_is_strong((struct offer){ symbol->name, unit }))
				return unit;
	}
	return NULL;
}

struct evidence provider_weigh(struct inquiry *inquiry, const struct provider *provider,
			       const struct link_symbols *symbols)
{
	const char *folder = path_folder(provider->path);
	struct claim claim = { .library = provider->path,
			       .is_expected = !folder_is_system(folder) &&
					      words_have(&inquiry->line->users_folders, folder) };
	const struct unit *needer = NULL;

	if (provider_find_program(provider, symbols))
		return (struct evidence){ 0 };
	if (!provider->is_foreign)
		return (struct evidence){ .is_enough = true };
	FOR_EACH (input, &provider->inputs)
		if (input->binary)
			ZONE_ADD(&claim.files, input->binary);
	FOR_EACH (symbol, symbols) {
		ZONE_ADD(&claim.names, symbol->name);
		if (!claim.is_expected && symbol->needer.input && symbol->needer.unit != needer)
			claim.is_expected = path_is_installed(symbol->needer.input->binary->path);
		needer = symbol->needer.unit;
	}
	return evidence_weigh(&claim, &inquiry->nearby);
}

static bool is_object(const char *path)
{
	return text_ends(path, ".o");
}

static bool is_versioned(const char *path)
{
	return strstr(path_name(path), ".so.") != NULL;
}

/* -l takes the shared library where there are both, and libelf.so is the way to libelf-0.188.so. */
static bool is_shadowed(const struct link_line *line, const char *path)
{
	const char *plain = text_format("lib%s.so", path_library_stem(path));

	if (!text_is(path_name(path), plain) &&
	    path_is_same(path, path_join(path_folder(path), plain)))
		return true;
	return !line->last_mode.is_static && text_ends(path, ".a") &&
	       path_exists(text_format("%.*sso", (int)strlen(path) - 1, path));
}

/* Its index still offers what its lost members defined. */
static bool is_incomplete(const char *path)
{
	const struct binary *binary = binary_open(path);

	return binary && (binary->input.problem || binary_lost_member(binary));
}

static bool uses_libcxx(const struct link *link)
{
	FOR_EACH (symbol, &link->needed)
		if (name_abi(symbol->name) == CXX_ABI_LIBCXX)
			return true;
	return false;
}

static bool belongs_on(struct providers *providers, enum shelf shelf, const char *path)
{
	const struct link_line *line = providers->inquiry->line;
	bool is_namesake = map_get_name(&providers->known_files, path_library_stem(path));

	if (text_fits(path_name(path), INTERPOSERS) ||
	    (line->last_mode.is_static && !is_object(path) && !text_ends(path, ".a")))
		return false;

	/* libc++ has many of the names in libstdc++, and must not stand in for it. */
	if (text_fits(path_library_stem(path), "c++ c++abi") &&
	    !uses_libcxx(providers->inquiry->ideal))
		return false;
	switch (shelf) {
	case SHELF_PROJECT_LIBRARIES:
		return !is_object(path) && !is_namesake && !is_incomplete(path);
	case SHELF_PROJECT_OTHERS:
		return is_object(path) || is_namesake || is_incomplete(path);
	case SHELF_RUNTIME_ONLY:
		return is_versioned(path) && !is_namesake;
	default:
		return !is_object(path) && !is_versioned(path) && !is_shadowed(line, path) &&
		       !is_namesake;
	}
}

static void index_provider(struct map *by_symbol, struct provider *provider)
{
	FOR_EACH (input, &provider->inputs)
		FOR_EACH (offer, input->binary ? binary_offers(input->binary) : NULL) {
			void **slot = zone_slot(by_symbol, offer.name);

			if (!*slot)
				*slot = ZONE_NEW(struct provider_list);

			struct provider_list *list = *slot;
			if (!list->count || list->items[list->count - 1] != provider)
				ZONE_ADD(list, provider);
		}
}

/* By the name of a file, it holds their stems; by a full path, the files that are dealt with. */
static void note_own_files(struct providers *providers)
{
	FOR_EACH (input, &providers->inquiry->link->inputs) {
		if (!input->binary)
			continue;
		zone_mark(&providers->known_files, path_resolve(input->binary->path));
		if (!is_object(input->binary->path))
			zone_mark(&providers->known_files, path_library_stem(input->binary->path));
	}
}

static void read_shelf(struct providers *providers, enum shelf shelf)
{
	static const enum search_scope scopes[SHELF_COUNT] = { SCOPE_PROJECT, SCOPE_PROJECT,
							       SCOPE_SYSTEM, SCOPE_ELSEWHERE,
							       SCOPE_SYSTEM };
	struct inquiry *inquiry = providers->inquiry;

	if (shelf == 0)
		note_own_files(providers);
	FOR_EACH (path, nearby_files(&inquiry->nearby, scopes[shelf])) {
		if (!belongs_on(providers, shelf, path) ||
		    path_is_same(path, inquiry->line->output) ||
		    !zone_mark(&providers->known_files, path_resolve(path)) ||
		    !inquiry_can_use(inquiry, path))
			continue;

		struct provider *provider = provider_create(inquiry, path);
		provider->is_foreign |= shelf >= SHELF_SYSTEM;
		provider->is_aside = !provider->is_foreign && path_is_aside(path, inquiry->link);
		provider->number = providers->count++;
		index_provider(&providers->by_symbol[shelf], provider);
	}
}

static size_t count_overlap(const struct link *link, const struct provider *provider)
{
	size_t count = 0;

	FOR_EACH (input, &provider->inputs)
		FOR_EACH (offer, input->binary ? binary_offers(input->binary) : NULL) {
			const struct link_symbol *symbol = link_find(link, offer.name);

			count += symbol && symbol->definition && !text_is(offer.name, "main") &&
				 is_object(symbol->definer.input->binary->path) &&
				 symbol->definer.input->step->is_users &&
				 symbol_is_strong_export(symbol->definition);
		}
	return count;
}

/* Lower is better: it is whole, -l finds it, and it is the kind of file that -l prefers. */
static unsigned count_drawbacks(const struct inquiry *inquiry, const struct provider *provider)
{
	const char *path = provider->path;

	return 4 * is_incomplete(path) +
	       2 * !text_starts(link_word_for(inquiry->line, path), "-l") + !text_ends(path, ".so");
}

static bool is_better(const struct inquiry *inquiry, const struct provider *first,
		      const struct provider *second)
{
	unsigned drawbacks = count_drawbacks(inquiry, first),
		 others = count_drawbacks(inquiry, second);

	if (first->supplied.count != second->supplied.count)
		return first->supplied.count > second->supplied.count;
	if (first->is_aside != second->is_aside)
		return second->is_aside;
	if (drawbacks != others)
		return drawbacks < others;
	if (text_is(path_folder(first->path), path_folder(second->path)) &&
	    strlen(first->path) != strlen(second->path))
		return strlen(first->path) < strlen(second->path);
	return first->number < second->number;
}

static struct provider_list find_offering(struct providers *providers, enum shelf shelf,
					  const struct link_symbols *wanted)
{
	struct provider_list offering = { 0 };

	FOR_EACH (symbol, wanted) {
		const struct provider_list *list =
			map_get_name(&providers->by_symbol[shelf], symbol->name);

		FOR_EACH (provider, list) {
			if (provider->is_spent)
				continue;
			if (!provider->supplied.count)
				ZONE_ADD(&offering, provider);
			ZONE_ADD(&provider->supplied, symbol);
		}
	}
	return offering;
}

static bool defines_strongly(const struct provider *provider, const char *name)
{
	FOR_EACH (input, &provider->inputs)
		FOR_EACH (offer, input->binary ? binary_offers(input->binary) : NULL)
			if (text_is(offer.name, name))
				return offer_is_strong(offer);
	return false;
}

/* Either would do, as two forms of one library. */
static bool are_alike(const struct provider *first, const struct provider *second)
{
	return binaries_are_alike(binary_open(first->path), binary_open(second->path)) ||
	       library_names_are_related(first->path, second->path);
}

/* Such as a stub for tests, beside the real thing. */
static const struct provider *find_rival(const struct inquiry *inquiry, const struct provider *best,
					 const struct provider_list *offering)
{
	const char *name = best->supplied.items[0]->name;

	FOR_EACH (other, best->is_foreign ? NULL : offering)
		if (!other->is_spent && !other->is_foreign &&
		    other->supplied.count == best->supplied.count &&
		    count_drawbacks(inquiry, other) / 2 == count_drawbacks(inquiry, best) / 2 &&
		    defines_strongly(best, name) && defines_strongly(other, name) &&
		    !are_alike(best, other) && !provider_find_program(other, &other->supplied))
			return other;
	return NULL;
}

static struct provider *choose_among(const struct inquiry *inquiry, struct provider_list *offering)
{
	for (;;) {
		struct provider *best = NULL;

		FOR_EACH (provider, offering)
			if (!provider->is_spent && (!best || is_better(inquiry, provider, best)))
				best = provider;
		if (!best)
			return NULL;
		best->is_spent = true;
		if (count_overlap(inquiry->ideal, best) <=
		    (is_object(best->path) ? 0 : OVERLAP_LIMIT)) {
			best->rival = find_rival(inquiry, best, offering);
			return best;
		}
	}
}

struct provider *providers_choose(struct providers *providers, const struct link_symbols *wanted,
				  enum shelf last)
{
	for (enum shelf shelf = 0; shelf <= last && wanted->count; shelf++) {
		if (shelf == providers->shelves_read)
			read_shelf(providers, providers->shelves_read++);

		struct provider_list offering = find_offering(providers, shelf, wanted);
		struct provider *best = choose_among(providers->inquiry, &offering);
		FOR_EACH (provider, &offering)
			if (provider != best)
				provider->supplied.count = 0;
		if (best)
			return best;
	}
	return NULL;
}

struct provider_list providers_of(struct providers *providers, const char *name, enum shelf last)
{
	struct provider_list found = { 0 };

	for (enum shelf shelf = 0; shelf <= last; shelf++) {
		if (shelf == providers->shelves_read)
			read_shelf(providers, providers->shelves_read++);
		FOR_EACH (provider,
			  (struct provider_list *)map_get_name(&providers->by_symbol[shelf], name))
			ZONE_ADD(&found, provider);
	}
	return found;
}
