#include "inventory/needs.h"

#include <pthread.h>
#include <stdlib.h>

#include "deploy/staging.h"
#include "linking/loader.h"
#include "rewrite/triage.h"
#include "tools/common/cli.h"

static bool lies_behind(const struct module *module, bool (*is_boundary)(const char *name))
{
	for (module = module->parent; module->parent; module = module->parent)
		if (is_boundary(module->name))
			return true;
	return false;
}

static bool is_loadable(const struct binary *file)
{
	return file && (file->content == CONTENT_SHARED || file->content == CONTENT_EXECUTABLE);
}

struct needs needs_find(const char *path, bool (*is_boundary)(const char *name))
{
	struct load_settings settings = { .program = path,
					  .library_path = getenv("LD_LIBRARY_PATH") };
	struct binary *file = binary_open(path);

	if (!is_loadable(file))
		return (struct needs){ 0 };

	const struct address_space *space = loader_load(file, &settings);
	struct need *items = pool_allocate(space->modules.count, sizeof *items);
	size_t count = 0;

	FOR_EACH (module, &space->modules) {
		if (!module->parent || lies_behind(module, is_boundary))
			continue;
		items[count++] = (struct need){
			.name = module->name,
			.needed_by = module->parent->binary->path,
			.path = module->binary ? module->binary->path : NULL,
		};
	}
	return (struct needs){ items, count };
}

/* Many files need one library, and its triage reads all of it. */
static bool is_unpatched(const struct need *need)
{
	static struct table seen, unpatched;

	if (!need->path || library_is_cudas(need->name))
		return false;

	const char *path = path_resolve(need->path);

	if (table_mark(&seen, path) && triage_file(path) == ROLE_CUDA_CODE)
		table_mark(&unpatched, path);
	return table_get(&unpatched, path);
}

bool needs_any_unpatched(const char *path)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	bool found = false;

	pthread_mutex_lock(&mutex);

	struct needs needs = needs_find(path, library_is_cudas);

	for (size_t i = 0; !found && i < needs.count; i++)
		found = is_unpatched(&needs.items[i]);
	pthread_mutex_unlock(&mutex);
	return found;
}

const char *needs_take_unpatched(struct needs *needs)
{
	static struct table seen;

	while (needs->count) {
		const struct need *need = needs->items++;

		needs->count--;
		if (is_unpatched(need) && table_mark(&seen, path_resolve(need->path)))
			return path_resolve(need->path);
	}
	return NULL;
}

void needs_warn_of_unpatched(const char *path, const char *except)
{
	struct needs needs = needs_find(path, library_is_cudas);
	struct error warning;

	for (const char *library; (library = needs_take_unpatched(&needs));) {
		if (except && path_is_within(library, except))
			continue;
		error_set(&warning, path, 0,
			  "loads %s, which seems to use CUDA and is not patched: "
			  "use --bundle, or put a patched copy first in its search path",
			  library);
		cli_warn(&warning);
	}
}
