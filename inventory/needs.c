#include "inventory/needs.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "inventory/paths.h"
#include "lib/text.h"
#include "linking/loader.h"
#include "rewrite/triage.h"

/* The libraries of an environment, with their symbols, would come to many times this. */
#define LIBRARIES_MEMORY_LIMIT ((size_t)48 << 20)

struct question {
	struct needs_finder *finder;
	const char *path;
	bool (*is_boundary)(const char *name);
	bool only_unpatched;
	const char *except; /* a folder whose files do not count as unpatched, or NULL */
	const struct address_space *space; /* NULL if the file cannot be loaded */
	struct needs answer;
};

static bool lies_behind(const struct module *module, bool (*is_boundary)(const char *name))
{
	for (module = module->parent; module->parent; module = module->parent)
		if (is_boundary(module->name))
			return true;
	return false;
}

/* Many files need one library, and its triage reads all of it. */
static bool is_unpatched(struct needs_finder *finder, const char *real_path)
{
	if (zone_mark(&finder->examined, real_path) && triage_file(real_path) == ROLE_CUDA_CODE)
		zone_mark(&finder->unpatched, real_path);
	return map_get_name(&finder->unpatched, real_path);
}

static bool load(void *data, UNUSED struct error *error)
{
	struct question *question = data;
	struct load_settings settings = { .program = question->path,
					  .library_path = getenv("LD_LIBRARY_PATH") };
	struct binary *file = binary_open(question->path);

	if (binary_is_loadable(file))
		question->space = loader_load(file, &settings);
	return true;
}

static const char *keep(const char *text)
{
	return text ? text_copy(text, strlen(text)) : NULL;
}

static bool answer(void *data, UNUSED struct error *error)
{
	struct question *question = data;

	FOR_EACH (module, question->space ? &question->space->modules : NULL) {
		if (!module->parent || lies_behind(module, question->is_boundary))
			continue;

		struct need need = {
			.name = module->name,
			.needed_by = module->parent->binary->path,
			.path = module->binary ? module->binary->path : NULL,
		};

		if (question->only_unpatched) {
			if (!need.path || library_is_cudas(need.name))
				continue;
			need.path = path_resolve(need.path);
			if (question->except && path_is_within(need.path, question->except))
				continue;
		}
		if (!question->only_unpatched || is_unpatched(question->finder, keep(need.path)))
			ZONE_ADD(&question->answer,
				 (struct need){ keep(need.name), keep(need.needed_by),
						keep(need.path) });
	}
	return true;
}

static struct needs ask(struct question question)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	struct needs_finder *finder = question.finder;
	struct error ignored;

	pthread_mutex_lock(&mutex);
	if (finder->failed || !zone_run(&finder->libraries, load, &question, &ignored) ||
	    !zone_run(&finder->zone, answer, &question, &ignored)) {
		finder->failed = true;
		question.answer = (struct needs){ 0 };
	}
	if (finder->libraries.scope.arena.total > LIBRARIES_MEMORY_LIMIT)
		zone_release(&finder->libraries);
	pthread_mutex_unlock(&mutex);
	return question.answer;
}

void needs_finder_release(struct needs_finder *finder)
{
	zone_release(&finder->libraries);
	zone_release(&finder->zone);
}

bool needs_finder_check(const struct needs_finder *finder, struct error *error)
{
	return !finder->failed || error_set(error, NULL, ENOMEM, "cannot find the libraries");
}

struct needs needs_find(struct needs_finder *finder, const char *path,
			bool (*is_boundary)(const char *name))
{
	return ask((struct question){ .finder = finder, .path = path, .is_boundary = is_boundary });
}

struct needs needs_find_unpatched(struct needs_finder *finder, const char *path)
{
	return ask((struct question){ finder, path, library_is_cudas, .only_unpatched = true });
}

void needs_warn_of_unpatched(struct needs_finder *finder, const char *path, const char *except,
			     const struct reporter *reporter)
{
	struct needs needs = ask((struct question){ finder, path, library_is_cudas,
						    .only_unpatched = true, .except = except });
	struct error warning;

	if (!needs_finder_check(finder, &warning))
		reporter->warn(&warning);
	FOR_EACH (need, &needs) {
		void **mark =
			map_name_slot(&finder->zone.scope.arena, &finder->warned_of, need.path);

		if (mark && *mark)
			continue;
		if (mark)
			*mark = finder;
		error_set(&warning, path, 0,
			  "loads %s, which seems to use CUDA and is not patched: "
			  "patch that too, or use --bundle or cocl-run",
			  need.path);
		reporter->warn(&warning);
	}
}
