/* An object that the command names, and that is not there. Many programs have a util.o. */
#include "diagnose/mains.h"
#include "diagnose/names.h"
#include "diagnose/sources.h"
#include "symbols/name-text.h"

enum {
	LISTED_LIMIT = 3
};

/* "src/util.c" for "src/util.o", or NULL. */
static const char *find_source_beside(const char *object)
{
	const char *stem = text_copy(object, strlen(object) - strlen(".o"));

	FOR_EACH (suffix, WORDS("", ".c", ".cc", ".cpp", ".cxx", ".cu", ".f90", ".S", ".s")) {
		const char *path = text_format("%s%s", stem, suffix);

		if (path_is_source(path) && path_is_file(path))
			return path;
	}
	return NULL;
}

static struct words find_namesakes(struct inquiry *inquiry, const char *word)
{
	struct words same = { 0 }, similar = { 0 };
	const char *stem = path_library_stem(word);

	FOR_EACH (path, nearby_files(&inquiry->nearby, SCOPE_PROJECT)) {
		if (!text_ends(path, ".o") || !names_are_close(stem, path_library_stem(path)) ||
		    !inquiry_can_use(inquiry, path))
			continue;
		if (text_is(path_name(path), path_name(word)))
			ZONE_ADD(&same, path);
		else if (!names_differ_in_digits(stem, path_library_stem(path)) &&
			 link_count_supplied(inquiry->link, binary_open(path)))
			ZONE_ADD(&similar, path);
	}
	return same.count ? same : similar;
}

/* The command looks in the wrong folder for several of its objects. */
static bool has_moved_with_others(const struct inquiry *inquiry, const struct link_input *input,
				  const char *path)
{
	FOR_EACH (other, &inquiry->link->inputs)
		if (other != input && !other->binary && text_ends(other->word, ".o") &&
		    path_exists(path_join(path_folder(path), path_name(other->word))))
			return true;
	return false;
}

static bool is_meant(struct inquiry *inquiry, const struct link_input *input, const char *path)
{
	bool has_same_name = text_is(path_name(path), path_name(input->word));

	/* Then the object has yet to be compiled, and the other is of another source. */
	if (find_source_beside(input->word) && (!has_same_name || find_source_beside(path)))
		return false;
	if (!binary_find_main(binary_open(path)))
		return (link_count_supplied(inquiry->link, binary_open(path)) &&
			!path_is_aside(path, inquiry->link)) ||
		       has_moved_with_others(inquiry, input, path);

	struct words mains = mains_find(inquiry);
	return main_belongs(inquiry, &mains, path) ||
	       (mains.count == 1 && has_same_name && has_moved_with_others(inquiry, input, path));
}

void explain_missing_object(struct inquiry *inquiry, struct finding *finding,
			    const struct link_input *input)
{
	struct words namesakes = find_namesakes(inquiry, input->word);
	const char *source = find_source_beside(input->word);

	if (namesakes.count == 1 && is_meant(inquiry, input, namesakes.items[0])) {
		finding_explain(finding, "%s would do, and the link does not reach it.",
				namesakes.items[0]);
		finding_advise(finding, "Use %s.", namesakes.items[0]);
		finding->is_repaired = inquiry_swap_library(inquiry, input, namesakes.items[0]);
		return;
	}
	if (source)
		finding_explain(finding, "Its source, %s, has not been compiled to it.", source);
	if (namesakes.count)
		finding_explain(finding,
				"There is %s, but nothing shows that it belongs to this link.",
				words_in_prose(&namesakes, LISTED_LIMIT));
	finding_advise(finding,
		       "Build it, or correct its path. If the name is a mistake, remove it.");
}
