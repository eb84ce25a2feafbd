/* The loader looks in the facade first, and finds all other functions in the library behind it. */
#include <string.h>

#include "api/compilers.h"
#include "facade/facade.h"
#include "facade/library-file.h"

bool facade_write_wrapper(const struct facade *facade, const char *original, struct buffer *output)
{
	const char *name = basename(original);
	struct buffer path = { 0 };

	buffer_printf(&path, "%.*s" FACADE_BYPASS "%s", (int)(name - original - 1), original, name);

	struct library_file file = {
		.soname = facade->soname,
		.version = facade->symbol_version ? facade->symbol_version : facade->soname,
		.target_version = API_SYMBOL_VERSION,
		.search_path = facade->folder,
		.text = path.data,
	};

	LIST_ADD(NULL, &file.needed, API_SONAME);
	LIST_ADD(NULL, &file.needed, path.data);
	FOR_EACH (export, &facade->exports) {
		const struct api_wrapper *wrapper = api_find_wrapper(export);

		if (wrapper)
			LIST_ADD(NULL, &file.jumps,
				 (struct jump){ .name = export,
						.target = wrapper->facade_symbol,
						.kind = JUMP_WITH_TEXT });
	}

	bool done = !path.failed && !file.jumps.failed &&
		    (!file.jumps.count || library_file_write(&file, output));

	buffer_release(&path);
	LIST_RELEASE(&file.needed);
	LIST_RELEASE(&file.jumps);
	return done;
}
