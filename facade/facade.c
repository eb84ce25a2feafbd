#include "facade/facade.h"

#include <string.h>

#include "facade/library-file.h"
#include "lib/map.h"

static const uint32_t last_releases[] = { 11080, 12090, API_NEWEST_TOOLKIT };

static const struct revision {
	const char *symbol;
	uint32_t version;
} revisions[] = {
#define REVISION(name, number, version) { #name "_v" #number, version },
#include "api/driver-revisions.def"
#undef REVISION
};

uint32_t facade_toolkit_of_cudart(const char *soname)
{
	const char *suffix = strstr(basename(soname), ".so.");
	unsigned long major = suffix ? strtoul(suffix + strlen(".so."), NULL, 10) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(last_releases); i++)
		if (last_releases[i] / 1000 == major)
			return last_releases[i];
	return 0;
}

/*
 * Clients such as Numba try NAME_v2 before NAME, and call what they find with the parameters that
 * they know. So dlsym finds the newest toolkit's revisions only in a process that uses it.
 */
static bool is_too_new(const struct api_function *function, uint32_t toolkit_version)
{
	if (function->family != API_DRIVER || toolkit_version >= API_NEWEST_TOOLKIT)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(revisions); i++)
		if (revisions[i].version >= API_NEWEST_TOOLKIT &&
		    strncmp(function->name, revisions[i].symbol, strlen(revisions[i].symbol)) == 0)
			return true;
	return false;
}

/* A name keeps its first jump. */
static void add_jump(struct library_file *file, struct map *names, struct jump jump)
{
	void **seen = map_name_slot(NULL, names, jump.name);

	if (!seen)
		file->jumps.failed = true;
	else if (!*seen)
		LIST_ADD(NULL, &file->jumps, jump);
	if (seen)
		*seen = file;
}

static void add_functions(struct library_file *file, struct map *names, const struct facade *facade)
{
	const struct api_function *function;

	for (size_t i = 0; (function = api_function_at(i)); i++) {
		if (&api_libraries[function->family] != facade->library)
			continue;
		if (function->family == API_RUNTIME)
			function = api_find_for_toolkit(function->name,
							facade->toolkit_version / 1000);
		if (function)
			add_jump(file, names,
				 (struct jump){ .name = function->name,
						.target = function->symbol,
						.is_hidden_from_dlsym = is_too_new(
							function, facade->toolkit_version) });
	}
	FOR_EACH (name, &facade->exports)
		add_jump(file, names,
			 (struct jump){ .name = name,
					.target = API_FALLBACK_SYMBOL,
					.kind = JUMP_WITH_NAME });
}

bool facade_write(const struct facade *facade, struct buffer *output)
{
	const struct api_library *library = facade->library;
	bool is_cudart = library == &api_libraries[API_RUNTIME];
	struct library_file file = {
		.soname = facade->soname,
		.version = facade->symbol_version ? facade->symbol_version : facade->soname,
		.target_version = API_SYMBOL_VERSION,
		.search_path = facade->folder,
	};
	struct map names = { 0 };

	LIST_ADD(NULL, &file.needed, API_SONAME);
	if (library->soname && strcmp(library->soname, API_SONAME) != 0)
		LIST_ADD(NULL, &file.needed, library->soname);
	add_jump(&file, &names,
		 (struct jump){ .name = FACADE_MARK,
				.target = API_USE_TOOLKIT_SYMBOL,
				.kind = JUMP_WITH_NUMBER,
				.number = facade->toolkit_version,
				.is_constructor = is_cudart });
	add_functions(&file, &names, facade);

	bool done = library_file_write(&file, output);

	map_release(&names);
	LIST_RELEASE(&file.needed);
	LIST_RELEASE(&file.jumps);
	return done;
}
