#include "facade/facade.h"

#include <string.h>

#include "api/releases.h"
#include "facade/library-file.h"
#include "lib/map.h"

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
		if (api_library_of_row(function) != facade->library)
			continue;
		if (function->family == API_RUNTIME)
			function = api_find_for_toolkit(function->name,
							facade->toolkit_version / 1000);
		if (function)
			add_jump(file, names,
				 (struct jump){ .name = function->name,
						.target = function->symbol });
	}
	FOR_EACH (name, &facade->exports)
		add_jump(file, names,
			 (struct jump){ .name = name,
					.target = API_FALLBACK_SYMBOL,
					.kind = JUMP_WITH_NAME });
}

/* As the facade loads, this tells libcocl the toolkit. A soname that names another one wins. */
static struct jump make_mark(const struct facade *facade)
{
	bool is_cudart = facade->library == &api_libraries[API_RUNTIME];
	uint32_t named = is_cudart ? 0 : api_toolkit_of_library(facade->soname);
	bool agrees = !named || named / 1000 == facade->toolkit_version / 1000;

	return (struct jump){
		.name = FACADE_MARK,
		.target = is_cudart ? API_USE_TOOLKIT_SYMBOL : API_SUGGEST_TOOLKIT_SYMBOL,
		.kind = JUMP_WITH_NUMBER,
		.number = agrees ? facade->toolkit_version : named,
		.is_constructor = true,
	};
}

bool facade_write(const struct facade *facade, struct buffer *output)
{
	const struct api_library *library = facade->library;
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
	add_jump(&file, &names, make_mark(facade));
	add_functions(&file, &names, facade);

	bool done = library_file_write(&file, output);

	map_release(&names);
	LIST_RELEASE(&file.needed);
	LIST_RELEASE(&file.jumps);
	return done;
}
