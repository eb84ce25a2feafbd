#include "inventory/needs.h"

#include <pthread.h>
#include <stdlib.h>

#include "deploy/staging.h"
#include "linking/loader.h"
#include "rewrite/triage.h"
#include "tools/common/cli.h"

struct question {
	const char *path;
	bool (*is_boundary)(const char *name);
	struct needs needs;
	const char *library;
};

/* The answers are in one zone, since they last until the command ends. */
static void ask(bool (*work)(void *data, struct error *error), struct question *question)
{
	static struct zone zone;
	struct error error;

	if (!zone_run(&zone, work, question, &error))
		exit(cli_fail(&error));
}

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

static struct needs list_needs(const char *path, bool (*is_boundary)(const char *name))
{
	struct load_settings settings = { .program = path,
					  .library_path = getenv("LD_LIBRARY_PATH") };
	struct binary *file = binary_open(path);

	if (!is_loadable(file))
		return (struct needs){ 0 };

	const struct address_space *space = loader_load(file, &settings);
	struct need *items = zone_allocate(space->modules.count, sizeof *items);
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

static bool find(void *data, UNUSED struct error *error)
{
	struct question *question = data;

	question->needs = list_needs(question->path, question->is_boundary);
	return true;
}

struct needs needs_find(const char *path, bool (*is_boundary)(const char *name))
{
	struct question question = { .path = path, .is_boundary = is_boundary };

	ask(find, &question);
	return question.needs;
}

/* Many files need one library, and its triage reads all of it. */
static bool is_unpatched(const struct need *need)
{
	static struct map seen, unpatched;

	if (!need->path || library_is_cudas(need->name))
		return false;

	const char *path = path_resolve(need->path);

	if (zone_mark(&seen, path) && triage_file(path) == ROLE_CUDA_CODE)
		zone_mark(&unpatched, path);
	return map_get_name(&unpatched, path);
}

static bool take_unpatched(void *data, UNUSED struct error *error)
{
	struct question *question = data;

	while (question->needs.count && !question->library) {
		const struct need *need = question->needs.items++;

		question->needs.count--;
		if (is_unpatched(need))
			question->library = path_resolve(need->path);
	}
	return true;
}

static bool take_new_unpatched(void *data, struct error *error)
{
	static struct map seen;
	struct question *question = data;

	while (take_unpatched(question, error) && question->library &&
	       !zone_mark(&seen, question->library))
		question->library = NULL;
	return true;
}

bool needs_any_unpatched(const char *path)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);

	struct question question = { .needs = needs_find(path, library_is_cudas) };

	ask(take_unpatched, &question);
	pthread_mutex_unlock(&mutex);
	return question.library != NULL;
}

const char *needs_take_unpatched(struct needs *needs)
{
	struct question question = { .needs = *needs };

	ask(take_new_unpatched, &question);
	*needs = question.needs;
	return question.library;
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
