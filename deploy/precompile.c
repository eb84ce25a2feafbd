/* cocl-patch --precompile: find the kernels of a file or a folder, and have them compiled. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "deploy/compilers.h"
#include "inventory/needs.h"
#include "inventory/tree.h"
#include "rewrite/items.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"
#include "tools/patch/report.h"

struct gathering {
	const char *search_path;
	bool only_patched;
	struct arena arena;
	struct buffer identities; /* of uint64_t: the modules so far */
	struct buffer jobs;	  /* of struct compile_job; failed if any memory ran out */
	bool missed_a_file;
};

static bool is_new(struct gathering *gathering, uint64_t identity)
{
	for (size_t i = 0; i < ITEM_COUNT(uint64_t, gathering->identities); i++)
		if (ITEMS(uint64_t, gathering->identities)[i] == identity)
			return false;
	buffer_add(&gathering->identities, &identity, sizeof identity);
	return true;
}

static void add_jobs(struct gathering *gathering, const struct compile_module *module)
{
	struct error error;
	struct ptx_module *ptx =
		ptx_module_open(module->path, module->ptx, module->ptx_size, &error);

	if (!ptx) {
		cli_warn(&error);
		return;
	}

	const struct module_layout *layout = ptx_module_layout(ptx);

	for (uint32_t kernel = 0; kernel < layout->kernel_count; kernel++) {
		const char *name = layout->kernels[kernel].name;
		struct compile_job job = { module, kernel,
					   arena_copy(&gathering->arena, name, strlen(name)) };

		gathering->jobs.failed |= !job.name;
		buffer_add(&gathering->jobs, &job, sizeof job);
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
		cli_warn(&error);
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

static void observe(const struct survey *survey, const char *path, void *gathering)
{
	const struct module_source *sources = ITEMS(struct module_source, survey->modules);

	for (size_t i = 0; i < ITEM_COUNT(struct module_source, survey->modules); i++)
		if (is_new(gathering, module_source_identity(&sources[i])))
			add_module(gathering, &sources[i], path);
}

static bool gather_file(struct gathering *gathering, const char *path, struct error *error)
{
	return rehearse_patch(path, gathering->search_path, observe, gathering, error);
}

/* Of the files that the user did not name, only those that are known to use CUDA may fail. */
static void gather_if_cuda(struct gathering *gathering, const char *path, bool only_patched)
{
	enum file_role role = triage_file(path);
	bool is_wanted = role == ROLE_PATCHED ||
			 (!only_patched && (role == ROLE_CUDA_CODE || role == ROLE_CODE));
	struct error error;

	if (is_wanted && !gather_file(gathering, path, &error) && role != ROLE_CODE) {
		cli_fail(&error);
		gathering->missed_a_file = true;
	}
}

static bool gather_folder(struct gathering *gathering, const char *path, struct error *error)
{
	struct tree tree;
	bool done = tree_read(&tree, path, error);

	for (size_t i = 0; done && i < tree.count; i++)
		if (S_ISREG(tree.entries[i].status.st_mode) && !tree.entries[i].same_as)
			gather_if_cuda(gathering, tree.entries[i].path, gathering->only_patched);
	tree_release(&tree);
	return done;
}

/* A program may leave all of CUDA to its libraries. */
static bool gather_program(struct gathering *gathering, const char *path, struct error *error)
{
	struct needs needs = needs_find(path, library_is_cudas);

	for (size_t i = 0; i < needs.count; i++)
		if (needs.items[i].path)
			gather_if_cuda(gathering, needs.items[i].path, true);
	return gather_file(gathering, path, error) ||
	       (gathering->jobs.size && triage_file(path) == ROLE_CODE);
}

static enum exit_status compile(const struct gathering *gathering, const char *input,
				const char *device)
{
	size_t counts[PRECOMPILE_OUTCOME_COUNT];
	struct error summary;

	compilers_run(gathering->search_path, ITEMS(struct compile_job, gathering->jobs),
		      ITEM_COUNT(struct compile_job, gathering->jobs), counts);
	error_set(&summary, input, 0, "kernels for %s: %zu compiled, %zu unsupported, %zu failed",
		  device, counts[PRECOMPILE_DONE], counts[PRECOMPILE_UNSUPPORTED],
		  counts[PRECOMPILE_FAILED]);
	puts(summary.text);
	return counts[PRECOMPILE_FAILED] || gathering->missed_a_file ? STATUS_FINDINGS
								     : STATUS_DONE;
}

enum exit_status precompile_input(const char *input, bool only_patched, const char *search_path,
				  const char *device)
{
	struct gathering gathering = { .search_path = search_path, .only_patched = only_patched };
	struct error error;
	bool done = path_is_folder(input) ? gather_folder(&gathering, input, &error)
					  : gather_program(&gathering, input, &error);

	if (done && gathering.jobs.failed)
		done = error_set(&error, input, ENOMEM, "cannot read");

	enum exit_status status = done ? compile(&gathering, input, device) : cli_fail(&error);

	buffer_release(&gathering.jobs);
	buffer_release(&gathering.identities);
	arena_release(&gathering.arena);
	return status;
}
