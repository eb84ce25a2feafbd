#include "diagnose/sources.h"

#include "diagnose/source-text.h"

#define TOOLCHAINS_SOURCES "crtstuff.c crt*.o ?crt1.o abi-note.c init.c <*>"
#define SIDE_FOLDERS                                                                              \
	"test tests testing unittest unittests example examples demo demos sample samples bench " \
	"benchmarks mock mocks fake fakes fuzz"

struct words binary_source_names(struct binary *binary)
{
	struct words names = { 0 };

	for (size_t i = 0; i < binary->input.member_count; i++) {
		const struct object *object = unit_all_symbols(&binary->units[i]);
		bool is_linked = binary->units[i].content != CONTENT_OBJECT;

		for (size_t j = 0; j < object->symbol_count; j++) {
			const char *name = object->symbols[j].name;

			if (object->symbols[j].type == STT_FILE && *name && name[0] != '<' &&
			    !(is_linked && text_fits(name, TOOLCHAINS_SOURCES)))
				ZONE_ADD(&names, path_name(name));
		}
	}
	return names;
}

/* Bitcode, and what nvcc makes, record no source. */
static bool is_named_after(const struct unit *unit, const char *source)
{
	const char *name = unit->member->name ? unit->member->name : unit->binary->path;

	return text_ends(name, ".o") &&
	       text_is(text_until(path_name(name), "."), text_until(path_name(source), "."));
}

bool binary_is_built_from(struct binary *binary, const char *source)
{
	struct words names = binary_source_names(binary);

	for (size_t i = 0; i < binary->input.member_count; i++)
		if (is_named_after(&binary->units[i], source))
			return true;
	return words_have(&names, path_name(source));
}

static bool is_users_own(const struct link_input *input)
{
	return input && input->binary && input->step->is_users &&
	       !path_is_installed(input->binary->path);
}

bool binaries_are_alike(struct binary *first, struct binary *second)
{
	struct words own = binary_source_names(first), others = binary_source_names(second);

	FOR_EACH (name, &own)
		if (words_have(&others, name))
			return true;
	if (first->content == CONTENT_ARCHIVE && first->input.member_count &&
	    first->units->member->name)
		return binary_is_built_from(second, first->units->member->name);
	if (first->content != CONTENT_SHARED || second->content != CONTENT_SHARED)
		return false;

	struct reader code = unit_section(binary_unit(first), ".text");
	struct reader other_code = unit_section(binary_unit(second), ".text");
	return !code.failed && !other_code.failed && code.size == other_code.size &&
	       memcmp(code.data, other_code.data, code.size) == 0;
}

static bool lies_in(const char *path, const char *folder)
{
	return text_starts(text_format("%s/", path_resolve(path)), text_format("%s/", folder));
}

static bool is_used_by(const char *folder, const struct link *link)
{
	FOR_EACH (named, &link->line->users_folders)
		if (lies_in(named, folder))
			return true;
	FOR_EACH (step, &link->line->steps)
		if (step->is_users && !text_starts(step->word, "-l") &&
		    lies_in(path_folder(step->source ? step->source : step->word), folder))
			return true;
	return lies_in(".", folder) || lies_in(path_folder(link->line->output), folder);
}

bool path_is_aside(const char *path, const struct link *link)
{
	for (const char *folder = path_resolve(path_folder(path));
	     !text_is(folder, path_folder(folder)); folder = path_folder(folder))
		if (text_fits(path_name(folder), SIDE_FOLDERS) && !is_used_by(folder, link))
			return true;
	return false;
}

const struct link_input *source_find_in_link(const struct source *source, const struct link *link)
{
	FOR_EACH (name, &source->defined) {
		const struct link_symbol *symbol = link_find(link, name);

		if (symbol && is_users_own(symbol->definer.input))
			return symbol->definer.input;
		if (symbol && is_users_own(symbol->offerer.input))
			return symbol->offerer.input;
	}
	FOR_EACH (input, &link->inputs)
		if (is_users_own(input) &&
		    (input->step->source ? path_is_same(input->step->source, source->path)
					 : binary_is_built_from(input->binary, source->path)))
			return input;
	return NULL;
}

static void find_own_folders(struct sources *sources)
{
	struct map names = { 0 };

	FOR_EACH (input, &sources->link->inputs) {
		const struct step *step = input->step;

		if (!is_users_own(input) || !text_ends(input->binary->path, ".o"))
			continue;
		zone_mark(&sources->own_folders,
			  path_resolve(
				  path_folder(step->source ? step->source : input->binary->path)));

		struct words own =
			step->source ? (struct words){ 0 } : binary_source_names(input->binary);
		FOR_EACH (name, &own)
			zone_mark(&names, name);
	}

	/* The nearest file of each name is taken for the object's source. */
	FOR_EACH (path, nearby_sources(sources->nearby))
		if (map_get_name(&names, path_name(path))) {
			*zone_slot(&names, path_name(path)) = NULL;
			zone_mark(&sources->own_folders, path_resolve(path_folder(path)));
		}
}

static void read_source(struct sources *sources, const char *path, bool is_beside)
{
	struct source_text text = source_text_read(path);
	struct source *source = ZONE_NEW(struct source);

	*source =
		(struct source){ path, text.defined, words_have(&text.defined, "main"), is_beside };
	sources->bytes_read += text.size;
	FOR_EACH (name, &text.defined) {
		void **slot = zone_slot(&sources->by_name, name);

		if (!*slot)
			*slot = ZONE_NEW(struct source_list);

		struct source_list *list = *slot;
		if (!list->count || list->items[list->count - 1] != source)
			ZONE_ADD(list, source);
	}
}

static void read_sources(struct sources *sources, bool only_beside)
{
	const char *folder = NULL;
	bool is_beside = false;

	FOR_EACH (path, nearby_sources(sources->nearby)) {
		if (!text_is(folder, path_folder(path))) {
			folder = path_folder(path);
			is_beside = map_get_name(&sources->own_folders, path_resolve(folder));
		}
		if ((is_beside || !only_beside) && sources->bytes_read < SEARCH_TEXT_LIMIT &&
		    path_is_source(path) && zone_mark(&sources->read_paths, path))
			read_source(sources, path, is_beside);
	}
}

struct source_list sources_defining(struct sources *sources, const char *symbol, bool only_beside)
{
	struct source_list found = { 0 };

	if (!sources->has_read_beside) {
		find_own_folders(sources);
		read_sources(sources, true);
		sources->has_read_beside = true;
	}
	if (!only_beside && !sources->has_read_all) {
		read_sources(sources, false);
		sources->has_read_all = true;
	}
	if (!sources->bytes_read)
		return found;
	FOR_EACH (source,
		  (struct source_list *)map_get_name(&sources->by_name, source_text_name(symbol)))
		if (source->is_beside || !only_beside)
			ZONE_ADD(&found, source);
	return found;
}
