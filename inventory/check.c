/* List the files in the order of the report, look at them all at once, and gather the results. */
#include "inventory/check.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "inventory/check-file.h"
#include "inventory/links.h"
#include "inventory/paths.h"
#include "inventory/scripts.h"
#include "inventory/spread.h"

/* What a first look at an entry of the folder finds. */
struct glance {
	enum file_role role;
	const struct api_library *loaded_by_script;
};

struct checker {
	struct check *check;
	struct arena *arena;
	struct check_setting setting;
	struct needs_finder finder;
	struct map seen; /* by real path */
	struct tree tree;
	struct glance *glances; /* one for each entry */
	LIST(struct file_check) jobs;
	struct spread_files waiting; /* the jobs that are yet to be done */
};

static void note_lack_of_memory(struct arena *arena)
{
	/* The arena is the check's first member. */
	((struct check *)arena)->is_out_of_memory = true;
}

static const char *keep(struct checker *checker, const char *text)
{
	return text ? arena_copy(checker->arena, text, strlen(text)) : NULL;
}

static bool see_first_time(struct checker *checker, const char *path)
{
	char real[PATH_MAX];
	const char *key = keep(checker, realpath(path, real) ? real : path);
	void **mark = key ? map_name_slot(checker->arena, &checker->seen, key) : NULL;

	if (!mark || *mark)
		return false;
	*mark = checker;
	return true;
}

static bool is_patchable(enum file_role role)
{
	return role == ROLE_CODE || role == ROLE_CUDA_CODE || role == ROLE_PATCHED;
}

/* NULL if memory ran out. The result moves when the next is added. */
static struct file_check *add_job(struct checker *checker, const char *path, enum file_role role,
				  struct needs needs)
{
	struct file_check job = { .setting = &checker->setting,
				  .role = role,
				  .needs = needs,
				  .file.path = keep(checker, path) };

	if (!job.file.path || !LIST_ADD(checker->arena, &checker->jobs, job))
		return NULL;
	return &checker->jobs.items[checker->jobs.count - 1];
}

static void add_binary(struct checker *checker, const char *path, enum file_role role,
		       struct needs needs)
{
	const struct file_check *job =
		is_patchable(role) ? add_job(checker, path, role, needs) : NULL;
	struct stat status;

	if (job)
		LIST_ADD(
			checker->arena, &checker->waiting,
			(struct spread_file){ .name = basename(job->file.path),
					      .size = stat(path, &status) == 0 ? status.st_size : 0,
					      .index = job - checker->jobs.items });
}

static void add_script(struct checker *checker, const char *path, const struct api_library *library)
{
	struct file_check *job = add_job(checker, path, ROLE_DATA, (struct needs){ 0 });

	if (job)
		check_script(job, library);
}

static void add_missing(struct checker *checker, const struct need *need)
{
	struct check *check = checker->check;

	FOR_EACH (known, &check->missing)
		if (known.name && strcmp(known.name, need->name) == 0)
			return;
	check->outlook = MAX(check->outlook, OUTLOOK_UNKNOWN);
	LIST_ADD(&check->arena, &check->missing,
		 (struct need){ .name = keep(checker, need->name),
				.needed_by = keep(checker, need->needed_by) });
}

/* In a folder, a plug-in may count on its program to have loaded a library that it cannot find. */
static void add_needs(struct checker *checker, struct needs needs)
{
	FOR_EACH (need, &needs) {
		if (library_is_cudas(need.name))
			continue;
		if (need.path && see_first_time(checker, need.path))
			add_binary(checker, need.path, triage_file(need.path), needs);
		if (!need.path && !map_get_name(&checker->setting.names_in_folder, need.name))
			add_missing(checker, &need);
	}
}

/* The file that the user named is checked at once, since a failure to read it is an error. */
static bool add_program(struct checker *checker, const char *path, struct error *error)
{
	const struct api_library *library = script_find_library(path);

	if (library) {
		add_script(checker, path, library);
		return true;
	}

	struct needs needs = needs_find(&checker->finder, path, library_is_cudas);
	struct file_check *job = add_job(checker, path, triage_file(path), needs);

	see_first_time(checker, path);
	if (job && !check_binary(job, error))
		return false;
	checker->check->may_load = job && job->imports_dlopen;
	add_needs(checker, needs);
	return true;
}

static void glance_at_entry(size_t index, void *context)
{
	struct checker *checker = context;
	const char *path = checker->tree.items[index].path;
	struct glance *glance = &checker->glances[index];

	glance->role = triage_file(path);
	if (glance->role == ROLE_DATA)
		glance->loaded_by_script = script_find_library(path);
}

static void add_entry(struct checker *checker, const char *path, const struct glance *glance)
{
	if (glance->loaded_by_script)
		add_script(checker, path, glance->loaded_by_script);
	if (!is_patchable(glance->role))
		return;

	struct needs needs = needs_find(&checker->finder, path, library_is_cudas);

	if (see_first_time(checker, path))
		add_binary(checker, path, glance->role, needs);
	add_needs(checker, needs);
}

static bool add_folder(struct checker *checker, const char *path, struct error *error)
{
	struct tree *tree = &checker->tree;

	if (!tree_read(tree, path, error))
		return false;
	links_follow_to_cuda(tree);
	checker->glances = arena_allocate(&tree->arena, tree->count, sizeof *checker->glances);
	if (!checker->glances)
		return error_set(error, path, ENOMEM, "cannot read");
	if (!spread_over_tree(tree, checker->setting.options->reporter, glance_at_entry, checker,
			      error))
		return false;
	FOR_EACH (entry, tree) {
		void **mark = map_name_slot(checker->arena, &checker->setting.names_in_folder,
					    basename(entry.path));

		if (mark)
			*mark = checker;
	}
	for (size_t i = 0; i < tree->count; i++)
		if (tree_entry_has_contents(&tree->items[i]))
			add_entry(checker, tree->items[i].path, &checker->glances[i]);
	return true;
}

static void do_job(size_t index, void *context)
{
	struct checker *checker = context;
	struct error refusal;

	check_binary(&checker->jobs.items[index], &refusal);
}

static void do_jobs(struct checker *checker)
{
	struct check *check = checker->check;

	spread_work(&checker->waiting, checker->setting.options->reporter, do_job, checker);
	FOR_EACH (job, &checker->jobs) {
		check->outlook = MAX(check->outlook, job.file.outlook);
		check->may_compile |= job.file.names_compiler;
		if (job.file.outlook != OUTLOOK_NO_CUDA)
			LIST_ADD(checker->arena, &check->files, job.file);
	}
}

bool check_input(struct check *check, const char *input, const struct check_options *options,
		 struct error *error)
{
	struct checker checker = {
		.check = check,
		.arena = &check->arena,
		.setting = { .options = options,
			     .mutex = PTHREAD_MUTEX_INITIALIZER,
			     .arena = &check->arena },
	};

	*check = (struct check){ .arena.on_failure = note_lack_of_memory };

	bool done = path_is_folder(input) ? add_folder(&checker, input, error)
					  : add_program(&checker, input, error);

	if (done)
		do_jobs(&checker);
	done = done && needs_finder_check(&checker.finder, error);
	needs_finder_release(&checker.finder);
	tree_release(&checker.tree);
	return done && (!check->is_out_of_memory ||
			error_set(error, NULL, ENOMEM, "cannot make the report"));
}
