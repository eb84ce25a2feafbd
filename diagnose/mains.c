#include "diagnose/mains.h"

#include <unistd.h>

#include "diagnose/sources.h"

struct words mains_find(struct inquiry *inquiry)
{
	struct sources sources = { .nearby = &inquiry->nearby, .link = inquiry->link };
	struct source_list written = sources_defining(&sources, "main", false);
	struct words mains = { 0 };
	struct map compiled = { 0 };

	FOR_EACH (path, nearby_files(&inquiry->nearby, SCOPE_PROJECT))
		if (text_fits(path, "*.o *.a") && !path_is_installed(path) &&
		    inquiry_can_use(inquiry, path) && binary_find_main(binary_open(path)))
			ZONE_ADD(&mains, path);

	/* Each object accounts for one source. */
	size_t built_count = mains.count;
	FOR_EACH (source, &written) {
		bool is_built = false;

		for (size_t i = 0; i < built_count && !is_built; i++)
			is_built =
				!map_get_name(&compiled, mains.items[i]) &&
				binary_is_built_from(binary_open(mains.items[i]), source->path) &&
				zone_mark(&compiled, mains.items[i]);
		if (!is_built)
			ZONE_ADD(&mains, source->path);
	}
	return mains;
}

static bool uses_the_link(const struct link *link, struct unit *unit)
{
	const struct object *object = &unit_read(unit)->object;

	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct link_symbol *symbol = link_find(link, object->symbols[i].name);

		if (!symbol || !symbol_is_strong_import(&object->symbols[i]))
			continue;

		const struct link_input *input =
			symbol->definer.input ? symbol->definer.input : symbol->offerer.input;
		if (input && input->step->is_users && !path_is_installed(input->binary->path))
			return true;
	}
	return false;
}

/* In a folder where the command names a file. */
static bool is_beside_inputs(const struct link *link, const char *path)
{
	FOR_EACH (input, &link->inputs)
		if (input->binary && input->step->is_users &&
		    path_is_same(path_folder(input->binary->path), path_folder(path)))
			return true;
	return false;
}

static bool is_in_another_program(const struct link_line *line, const char *path)
{
	struct words paths = path_glob(text_format("{.,%s}/*", path_folder(path)));
	struct words sources = binary_source_names(binary_open(path));

	FOR_EACH (other, &paths) {
		struct binary *program =
			access(other, X_OK) == 0 && !path_is_same(other, line->output)
				? binary_open(other)
				: NULL;

		if (!program || !binary_dynamic_facts(program).interpreter)
			continue;

		struct words names = binary_source_names(program);
		FOR_EACH (name, &sources)
			if (words_have(&names, name))
				return true;
	}
	return false;
}

static bool is_on_command(const struct link_line *line, const char *path)
{
	FOR_EACH (step, &line->steps)
		if (step->is_users && text_is(path_name(step->word), path_name(path)))
			return true;
	return false;
}

bool main_belongs(struct inquiry *inquiry, const struct words *mains, const char *path)
{
	const char *stem = path_library_stem(path);
	struct binary *binary = binary_open(path);
	size_t namesake_count = 0;

	if (!binary || !binary_find_main(binary) ||
	    !uses_the_link(inquiry->link, binary_find_main(binary)))
		return false;
	FOR_EACH (other, mains)
		namesake_count += text_is(path_library_stem(other), stem);
	if (text_is(stem, text_until(path_name(inquiry->line->output), ".")))
		return namesake_count == 1;
	if (mains->count > 1 || path_is_aside(path, inquiry->link) ||
	    is_in_another_program(inquiry->line, path))
		return false;
	return is_on_command(inquiry->line, path) ||
	       (text_is(stem, "main") && is_beside_inputs(inquiry->link, path));
}
