/*
 * libstdc++ and libc++ lay out std::string and the rest differently, and a name does not show the
 * types of a struct's members. A link with both works, and the program then computes wrongly.
 */
#include "diagnose/undefined.h"

enum runtime {
	RUNTIME_NONE,
	RUNTIME_LIBSTDCXX,
	RUNTIME_LIBCXX,
	RUNTIME_COUNT
};

/* What a link has of each. A C++ unit with no mark of libc++ may well be built for libstdc++. */
struct census {
	bool is_linked[RUNTIME_COUNT];
	const struct unit *users[RUNTIME_COUNT];
};

static const char *const runtime_names[RUNTIME_COUNT] = { NULL, "libstdc++", "libc++" };

static enum runtime runtime_by_name(const char *path)
{
	const char *stem = path_library_stem(path);

	if (text_fits(stem, "c++ c++abi"))
		return RUNTIME_LIBCXX;
	return text_fits(stem, "stdc++ supc++") ? RUNTIME_LIBSTDCXX : RUNTIME_NONE;
}

static enum runtime opposite(enum runtime runtime)
{
	return runtime == RUNTIME_LIBCXX ? RUNTIME_LIBSTDCXX : RUNTIME_LIBCXX;
}

static enum runtime runtime_of_unit(const struct unit *unit)
{
	const struct object *object = &unit->object;
	enum runtime runtime = RUNTIME_NONE;

	for (size_t i = 0; i < object->needed_count; i++)
		if (runtime_by_name(object->needed[i]))
			return runtime_by_name(object->needed[i]);
	for (size_t i = 0; unit->content != CONTENT_SHARED && i < object->symbol_count; i++) {
		const char *name = object->symbols[i].name;

		if (text_starts(name, "_Z") && name_abi(name) == CXX_ABI_LIBCXX)
			return RUNTIME_LIBCXX;
		if (text_starts(name, "_Z"))
			runtime = RUNTIME_LIBSTDCXX;
	}
	return runtime;
}

/* A shared library with a C interface keeps its C++ to itself. */
static bool shares_cxx_names(const struct link *link, const struct unit *library)
{
	FOR_EACH (symbol, &link->needed)
		if (symbol->definer.unit == library && symbol->needer.unit != library &&
		    text_starts(symbol->name, "_Z"))
			return true;
	return false;
}

static struct census take_census(const struct link *link)
{
	struct census census = { 0 };

	FOR_EACH (input, &link->inputs)
		if (input->binary)
			census.is_linked[runtime_by_name(input->binary->path)] = true;
	FOR_EACH (part, &link->loaded) {
		enum runtime runtime = runtime_of_unit(part.unit);

		if (runtime && !census.users[runtime] && part.input->step->is_users &&
		    !runtime_by_name(part.input->binary->path) &&
		    (!part_is_shared(part) || shares_cxx_names(link, part.unit)))
			census.users[runtime] = part.unit;
	}
	return census;
}

/* Plain C++ has no mark of either library, and goes with both. */
static enum runtime runtime_marked_in(struct unit *unit)
{
	const struct object *object = &unit_read(unit)->object;

	for (size_t i = 0; i < object->symbol_count; i++) {
		enum cxx_abi abi = name_abi(object->symbols[i].name);

		if (abi != CXX_ABI_UNMARKED)
			return abi == CXX_ABI_LIBCXX ? RUNTIME_LIBCXX : RUNTIME_LIBSTDCXX;
	}
	return RUNTIME_NONE;
}

static enum runtime runtime_of_definition(struct binary *binary, const char *name)
{
	if (binary->content == CONTENT_SHARED)
		return runtime_of_unit(binary_unit(binary));
	FOR_EACH (offer, binary_offers(binary))
		if (text_is(offer.name, name))
			return runtime_marked_in(offer.unit);
	return RUNTIME_NONE;
}

/* The C++ library that would meet the link's own code if PROVIDER were added. */
static enum runtime runtime_brought(const struct provider *provider)
{
	struct binary *binary = binary_open(provider->path);

	if (runtime_by_name(provider->path))
		return runtime_by_name(provider->path);
	FOR_EACH (symbol, &provider->supplied)
		if (text_starts(symbol->name, "_Z"))
			return runtime_of_definition(binary, symbol->name);
	return RUNTIME_NONE;
}

static bool switch_to_libcxx(struct command *command)
{
	if (command->driver != DRIVER_COMPILER ||
	    driver_by_name(command->program) != DRIVER_COMPILER ||
	    words_have(&command->arguments, "-lstdc++"))
		return false;
	if (!strstr(path_name(command->program), "clang++")) {
		if (!text_fits(path_name(command->program), "g++ c++") ||
		    !path_of_command("clang++"))
			return false;
		command->program = "clang++";
	}
	command_remove_options(command, "-stdlib=*");
	command_add_option(command, "-stdlib=libc++");
	return true;
}

static void explain_mix(struct inquiry *inquiry, const struct provider *provider,
			const struct census *census, enum runtime brought)
{
	const struct link_symbol *symbol = undefined_most_telling(&provider->supplied);
	const struct unit *other = census->users[opposite(brought)];
	const char *name = runtime_names[brought], *other_name = runtime_names[opposite(brought)];
	struct finding *finding =
		finding_start(&inquiry->findings, KIND_CXX_ABI_MISMATCH, "", symbol->name);

	if (!finding)
		return;
	finding_explain(finding, "%s needs %s, which is in %s.", symbol->needer.unit->label,
			name_for_prose(symbol->name), provider->path);
	if (!runtime_by_name(provider->path))
		finding_explain(finding, "That was built for %s.", name);
	if (census->is_linked[opposite(brought)])
		finding_explain(finding, "This link uses %s.", other_name);
	if (other && brought == RUNTIME_LIBCXX)
		finding_explain(finding, "%s is C++ with no sign of libc++.", other->label);
	else if (other)
		finding_explain(finding, "%s was compiled for libc++.", other->label);
	finding_explain(finding,
			"With both C++ libraries the link would work, but they lay out std::string "
			"and the like differently, so the program may compute wrongly.");
	finding_advise(finding,
		       "Compile and link everything with one -stdlib: libc++ or libstdc++.");
	if (!other && brought == RUNTIME_LIBCXX && runtime_by_name(provider->path))
		finding->is_repaired = switch_to_libcxx(&inquiry->corrected);
}

bool explain_second_cxx_library(struct undefined_search *search, struct provider *provider)
{
	enum runtime brought = runtime_brought(provider);

	if (!brought)
		return false;

	struct census census = take_census(search->inquiry->ideal);
	bool is_runtime = runtime_by_name(provider->path);
	bool has_other = census.is_linked[opposite(brought)];

	/* Both have operator new, for one. The library that the code was compiled for comes later.
	 */
	if (is_runtime && !has_other && !census.users[brought] && census.users[opposite(brought)])
		return true;

	/* Without such code, it is only the driver that is wrong, as the next round will show. */
	if (!is_runtime && binary_open(provider->path)->content != CONTENT_SHARED &&
	    !census.users[opposite(brought)])
		return false;
	if (!has_other && !(is_runtime && census.users[opposite(brought)]))
		return false;
	explain_mix(search->inquiry, provider, &census, brought);
	link_add(search->inquiry->ideal, &provider->inputs);
	FOR_EACH (symbol, &provider->supplied)
		symbol->is_explained = true;
	return true;
}
