/* Find the kernels of a file or a folder, and have them compiled. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "deploy/compilers.h"
#include "inventory/needs.h"
#include "inventory/paths.h"
#include "inventory/tree.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"

struct gathering {
	const struct deploy_options *options;
	struct arena arena;
	LIST(uint64_t) identities;     /* of the modules so far */
	LIST(struct compile_job) jobs; /* failed if any memory ran out */
	bool missed_a_file;
};

static bool is_new(struct gathering *gathering, uint64_t identity)
{
	FOR_EACH (known, &gathering->identities)
		if (known == identity)
			return false;
	LIST_ADD(&gathering->arena, &gathering->identities, identity);
	return true;
}

static void add_jobs(struct gathering *gathering, const struct compile_module *module)
{
	struct error error;
	struct ptx_module *ptx =
		ptx_module_open(module->path, module->ptx, module->ptx_size, &error);

	if (!ptx) {
		gathering->options->reporter->warn(&error);
		return;
	}

	const struct module_layout *layout = ptx_module_layout(ptx);

	for (uint32_t kernel = 0; kernel < layout->kernel_count; kernel++) {
		const char *name = layout->kernels[kernel].name;
		struct compile_job job = { module, kernel,
					   arena_copy(&gathering->arena, name, strlen(name)) };

		gathering->jobs.failed |= !job.name;
		LIST_ADD(&gathering->arena, &gathering->jobs, job);
	}
	ptx_module_close(ptx);
}

static void add_module(struct gathering *gathering, const struct module_source *source,
		       const char *path)
{
	struct compile_module *module = arena_allocate(&gathering->arena, 1, sizeof *module);
	struct error error;
	char *text = NULL;
	size_t size;

	if (module_source_read(source, path, &text, &size, &error) != SOURCE_READ) {
		gathering->options->reporter->warn(&error);
		return;
	}
	if (module)
		*module =
			(struct compile_module){ arena_copy(&gathering->arena, path, strlen(path)),
						 arena_copy(&gathering->arena, text, size), size };
	free(text);
	if (module && module->path && module->ptx)
		add_jobs(gathering, module);
	else
		gathering->jobs.failed = true;
}

static void observe(const struct survey *survey, const char *path, void *context)
{
	struct gathering *gathering = context;

	FOR_EACH (source, &survey->modules)
		if (is_new(gathering, module_source_identity(&source)))
			add_module(gathering, &source, path);
}

static bool gather_file(struct gathering *gathering, const char *path, struct error *error)
{
	return rewrite_rehearse(path, gathering->options->search_path, EMBED_UNLESS_LARGE, observe,
				gathering, error);
}

/* Of the files that the user did not name, only those that are known to use CUDA may fail. */
static void gather_if_cuda(struct gathering *gathering, const char *path, bool only_patched)
{
	enum file_role role = triage_file(path);
	bool is_wanted = role == ROLE_PATCHED ||
			 (!only_patched && (role == ROLE_CUDA_CODE || role == ROLE_CODE));
	struct error error;

	if (is_wanted && !gather_file(gathering, path, &error) && role != ROLE_CODE) {
		gathering->options->reporter->fail(&error);
		gathering->missed_a_file = true;
	}
}

static bool gather_folder(struct gathering *gathering, const char *path, bool only_patched,
			  struct error *error)
{
	struct tree tree;
	bool done = tree_read(&tree, path, error);

	for (size_t i = 0; done && i < tree.count; i++)
		if (tree_entry_has_contents(&tree.items[i]))
			gather_if_cuda(gathering, tree.items[i].path, only_patched);
	tree_release(&tree);
	return done;
}

/* A program may leave all of CUDA to its libraries. */
static bool gather_program(struct gathering *gathering, const char *path, struct error *error)
{
	struct needs_finder finder = { 0 };
	struct needs needs = needs_find(&finder, path, library_is_cudas);

	FOR_EACH (need, &needs)
		if (need.path)
			gather_if_cuda(gathering, need.path, true);
	gathering->jobs.failed |= finder.failed;
	needs_finder_release(&finder);
	return gather_file(gathering, path, error) ||
	       (gathering->jobs.count && triage_file(path) == ROLE_CODE);
}

bool deploy_precompile(const char *input, bool only_patched, const struct deploy_options *options,
		       struct precompilation *result, struct error *error)
{
	struct gathering gathering = { .options = options };
	bool done = path_is_folder(input) ? gather_folder(&gathering, input, only_patched, error)
					  : gather_program(&gathering, input, error);

	if (done && gathering.jobs.failed)
		done = error_set(error, input, ENOMEM, "cannot read");
	if (done)
		compilers_run(options, gathering.jobs.items, gathering.jobs.count, result);
	result->missed_a_file = gathering.missed_a_file;
	arena_release(&gathering.arena);
	return done;
}
