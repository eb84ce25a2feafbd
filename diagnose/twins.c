#include "diagnose/twins.h"

/* Libraries replace or repeat parts of these on purpose. */
#define SYSTEM_RUNTIMES "c c_nonshared m mvec gcc gcc_s gcc_eh ld-linux* stdc++ c++ c++abi unwind"
#define IN_EVERY_LIBRARY "_init _fini _end _edata __bss_start"

enum {
	RELATED_STEM_MINIMUM = 3
};

struct overlap {
	size_t count;
	const char *example;
	bool is_used; /* the link takes one of these symbols from the library that it has */
};

bool library_names_are_related(const char *path, const char *other)
{
	const char *first = path_library_stem(path), *second = path_library_stem(other);
	size_t size = MIN(strlen(first), strlen(second));
	size_t letters = strcspn(first, "0123456789-_.");

	if (text_is(first, second) ||
	    (size >= RELATED_STEM_MINIMUM && strncmp(first, second, size) == 0))
		return true;
	return letters && letters == strcspn(second, "0123456789-_.") &&
	       strncmp(first, second, letters) == 0 &&
	       (text_fits(first + letters, "[0-9]* [-_.][0-9]* [-_]static [-_]shared") &&
		text_fits(second + letters, "[0-9]* [-_.][0-9]* [-_]static [-_]shared"));
}

static bool is_twin(const struct overlap *overlap, struct binary *library, const char *path)
{
	if (!overlap->count)
		return false;

	const char *stem = path_library_stem(library->path);
	size_t export_count = 0;
	if (text_fits(stem, SYSTEM_RUNTIMES))
		return false;
	FOR_EACH (offer, binary_offers(library))
		export_count += offer.name[0] != '_' || !text_fits(offer.name, IN_EVERY_LIBRARY);
	return overlap->is_used || 2 * overlap->count >= export_count ||
	       text_is(stem, path_library_stem(path));
}

static bool is_in_link(const struct link *link, const struct binary *binary)
{
	FOR_EACH (input, &link->inputs)
		if (input->binary && path_is_same(input->binary->path, binary->path))
			return true;
	return false;
}

/* Templates and inline functions are in many libraries, and are no sign. */
static struct words strong_offers(const struct link *link, const struct provider *provider,
				  const struct dependencies *dependencies)
{
	struct words names = { 0 };

	FOR_EACH (input, &provider->inputs)
		FOR_EACH (offer, input->binary && !is_in_link(link, input->binary)
					 ? binary_offers(input->binary)
					 : NULL) {
			const struct link_symbol *symbol = link_find(link, offer.name);
			bool is_known = symbol && (symbol->definer.unit || symbol->offerer.unit);

			FOR_EACH (dependency, is_known ? NULL : dependencies)
				is_known |= dependency.binary &&
					    binary_find_export(dependency.binary, offer.name, NULL);
			if (is_known && offer_is_strong(offer) &&
			    !text_fits(offer.name, IN_EVERY_LIBRARY))
				ZONE_ADD(&names, offer.name);
		}
	return names;
}

static struct twin find_among_inputs(const struct link *link, const struct words *names,
				     const char *path)
{
	struct overlap *overlaps = zone_allocate(link->inputs.count, sizeof *overlaps);
	struct twin twin = { 0 };

	FOR_EACH (name, names) {
		const struct link_symbol *symbol = link_find(link, name);
		const struct link_input *input = !symbol		 ? NULL
						 : symbol->definer.input ? symbol->definer.input
									 : symbol->offerer.input;

		if (!input || text_ends(input->binary->path, ".o"))
			continue;

		struct overlap *overlap = &overlaps[input->position];
		bool is_used = symbol->needer.input && symbol->needer.input != input;
		if (!overlap->count++ || (is_used && !overlap->is_used))
			overlap->example = name;
		overlap->is_used |= is_used;
	}
	FOR_EACH (input, &link->inputs) {
		const struct overlap *overlap = &overlaps[input->position];

		if (!is_twin(overlap, input->binary, path))
			continue;
		if (twin.library)
			twin.is_only_one = false;
		else
			twin = (struct twin){ input->binary, input, overlap->example, true };
	}
	return twin;
}

struct twin twin_find(const struct link *link, const struct dependencies *dependencies,
		      const struct provider *provider)
{
	struct words names = strong_offers(link, provider, dependencies);
	struct twin twin = find_among_inputs(link, &names, provider->path);

	FOR_EACH (dependency, twin.library ? NULL : dependencies) {
		struct overlap overlap = { 0 };
		bool is_itself = !dependency.binary;

		FOR_EACH (input, &provider->inputs)
			is_itself |= input->binary && input->binary->content == CONTENT_SHARED &&
				     text_is(binary_soname(input->binary), dependency.name);
		FOR_EACH (name, is_itself ? NULL : &names)
			if (binary_find_export(dependency.binary, name, NULL) && !overlap.count++)
				overlap.example = name;
		if (is_twin(&overlap, dependency.binary, provider->path))
			return (struct twin){ dependency.binary, .shared_name = overlap.example };
	}
	return twin;
}

const struct binary *twin_find_keeper(const struct link *link, const struct link_input *input,
				      struct binary *other)
{
	if (input->binary->content != CONTENT_SHARED)
		return NULL;

	const char *soname = binary_soname(input->binary);
	if (other->content == CONTENT_SHARED && text_is(binary_soname(other), soname))
		return NULL;
	FOR_EACH (part, &link->loaded)
		for (size_t i = 0; part_is_shared(part) && i < part.unit->object.needed_count; i++)
			if (text_is(part.unit->object.needed[i], soname))
				return part.unit->binary;
	return NULL;
}
