/* Patch or undo a file, or each one in a folder, where it is. deploy/swap.h says how. */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

#include "deploy/caches.h"
#include "deploy/deploy.h"
#include "deploy/notes.h"
#include "deploy/swap.h"
#include "inventory/needs.h"
#include "inventory/paths.h"
#include "inventory/scripts.h"
#include "inventory/spread.h"
#include "lib/text.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"

/* An environment's files have thousands of findings, which would bury its refusals. */
#define WARNINGS_PER_FILE 3

struct file_job {
	const struct deploy_options *options;
	bool undoes;
	bool is_alone; /* the user named this file */
	struct swap swap;
	bool is_surveyed;
	bool lacks_cuda; /* as the survey found */
	bool is_out_of_reach;
};

struct folder_job {
	const char *input;
	const struct deploy_options *options;
	bool undoes;
	char real_input[PATH_MAX];
	struct tree tree;
	size_t *next_names; /* for each entry: a later one of the same file, or 0 */
	struct tally out_of_reach;
	atomic_size_t counts[FILE_OUTCOME_COUNT];
};

static void note_cuda(const struct survey *survey, const char *path UNUSED, void *context)
{
	struct file_job *file = context;

	file->is_surveyed = true;
	file->lacks_cuda = !survey_found_cuda(survey);
	file->is_out_of_reach = survey->out_of_reach;
}

static void show_progress(size_t number, size_t count, void *context)
{
	const struct file_job *file = context;

	deploy_show_module(file->options->reporter, file->swap.old.path, number, count);
}

/* libcocl takes its drivers from the environment, which would hand such rights to any user. */
static bool commit(struct output_file *output, void *context, struct error *error)
{
	struct file_job *file = context;

	if (!file->undoes && attributes_give_rights(&file->swap.old))
		return error_set(error, file->swap.old.path, 0,
				 "is set-uid, set-gid or has capabilities, which are not safe in a "
				 "patched file: patch a copy with -o");
	return swap_commit(&file->swap, output, error);
}

static bool rewrite_file(struct file_job *file, struct error *error)
{
	struct rewrite_options options = deploy_rewrite_options(file->options);
	const struct swap_name *name = &file->swap.names.items[0];

	options.warning_limit = file->is_alone ? 0 : WARNINGS_PER_FILE;
	options.progress = file->is_alone ? show_progress : NULL;
	options.observe = note_cuda;
	options.commit = commit;
	options.context = file;
	if ((file->undoes ? rewrite_undo : rewrite_patch)(name->path, name->spare, &options, error))
		return true;

	/* The spare name would mean nothing to the user. */
	const char *cause = text_after(error->text, name->spare);

	return cause && error_set(error, NULL, 0, "%s%s", name->path, cause);
}

static enum file_outcome judge_patched(const struct file_job *file, struct error *reason)
{
	const char *path = file->swap.old.path;

	if (file->options->embedding != EMBED_ALL || !triage_lacks_kernels(path))
		return FILE_DONE_BEFORE;
	error_set(
		reason, path, 0,
		"is already patched, without this cocl's kernels: undo that, then patch it again");
	return FILE_REFUSED;
}

/* REASON is set for FILE_REFUSED. A file that is alone is never taken for another's or for data. */
static enum file_outcome change_file(struct file_job *file, struct error *reason)
{
	enum file_role role = triage_file(file->swap.old.path);
	bool is_code = role == ROLE_CODE || role == ROLE_CUDA_CODE;

	if (role == ROLE_PATCHED && !file->undoes)
		return judge_patched(file, reason);
	if (role == ROLE_NVIDIAS && !file->is_alone)
		return FILE_NVIDIAS;
	if (file->undoes && role != ROLE_PATCHED && (is_code || !file->is_alone))
		return FILE_OTHER;
	if (!file->undoes && !is_code && !file->is_alone)
		return FILE_OTHER;
	if (rewrite_file(file, reason))
		return FILE_CHANGED;

	bool lacks_cuda = file->is_surveyed ? file->lacks_cuda : role == ROLE_CODE;

	return lacks_cuda && !file->is_alone ? FILE_OTHER : FILE_REFUSED;
}

static bool change_named_file(const char *path, bool undoes, const struct deploy_options *options,
			      size_t counts[FILE_OUTCOME_COUNT], struct error *error)
{
	struct file_job file = { .options = options, .undoes = undoes, .is_alone = true };
	struct needs_finder finder = { 0 };
	enum file_outcome outcome = FILE_REFUSED;

	swap_recover_file(path, options->reporter);
	if (swap_open(&file.swap, path, options->reporter, error))
		outcome = change_file(&file, error);
	options->reporter->end();
	swap_close(&file.swap);
	if (!undoes && outcome == FILE_CHANGED)
		needs_warn_of_unpatched(&finder, path, NULL, options->reporter);
	else if (file.lacks_cuda && !file.is_out_of_reach)
		deploy_point_to_library(&finder, path, error);
	needs_finder_release(&finder);
	counts[outcome]++;
	return outcome != FILE_REFUSED;
}

/* Returns the first later name that is not of the file which was found there, or 0. */
static size_t change_entry(struct folder_job *job, size_t index)
{
	const struct reporter *reporter = job->options->reporter;
	const struct tree_entry *entries = job->tree.items;
	struct file_job file = { .options = job->options, .undoes = job->undoes };
	enum file_outcome outcome = FILE_REFUSED;
	size_t left_over = 0;
	struct error reason;

	if (swap_open(&file.swap, entries[index].path, reporter, &reason)) {
		for (size_t name = index; (name = job->next_names[name]);)
			if (!swap_add_name(&file.swap, entries[name].path) && !left_over)
				left_over = name;
		outcome = change_file(&file, &reason);
	}
	swap_close(&file.swap);
	if (outcome == FILE_REFUSED)
		reporter->fail(&reason);
	if (file.is_out_of_reach && outcome != FILE_CHANGED)
		tally_add(&job->out_of_reach, &entries[index]);
	job->counts[outcome]++;
	return left_over;
}

static bool may_be_unreadable_code(const struct tree_entry *entry)
{
	return ((entry->status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) ||
		strstr(basename(entry->path), ".so")) &&
	       access(entry->path, R_OK) != 0 && errno == EACCES;
}

/* Only code is locked: a running program may hold the lock of a data file for good. */
static void work_on_entry(size_t index, void *context)
{
	struct folder_job *job = context;
	const struct tree_entry *entry = &job->tree.items[index];

	if (swap_is_leftover(entry->path))
		return;
	if (triage_is_binary(entry->path) || may_be_unreadable_code(entry)) {
		/* The names have parted only if something has replaced some since they were listed.
		 */
		while (index)
			index = change_entry(job, index);
		return;
	}
	if (!job->undoes && script_find_library(entry->path))
		tally_add(&job->out_of_reach, entry);
	job->counts[FILE_OTHER]++;
}

static bool chain_names(struct folder_job *job, struct error *error)
{
	struct tree *tree = &job->tree;

	job->next_names = arena_allocate(&tree->arena, tree->count, sizeof *job->next_names);
	if (!job->next_names)
		return error_set(error, job->input, ENOMEM, "cannot read");
	for (size_t i = tree->count; i-- > 0;) {
		if (!tree->items[i].same_as || swap_is_leftover(tree->items[i].path))
			continue;

		size_t first = tree->items[i].same_as - tree->items;

		job->next_names[i] = job->next_names[first];
		job->next_names[first] = i;
	}
	return true;
}

static bool read_folder(struct folder_job *job, struct error *error)
{
	if (!realpath(job->input, job->real_input))
		return error_set(error, job->input, errno, "cannot read");
	if (!tree_read(&job->tree, job->input, error))
		return false;
	if (swap_recover_tree(&job->tree, job->options->reporter)) {
		tree_release(&job->tree);
		if (!tree_read(&job->tree, job->input, error))
			return false;
	}
	caches_leave_out(&job->tree);
	return chain_names(job, error);
}

/* Its file is not ours to change, and a copy in the link's place could not be undone. */
static void refuse_if_link_out(struct folder_job *job, const struct tree_entry *link)
{
	char end[PATH_MAX];
	struct error reason;

	if (!realpath(link->path, end) ||
	    (path_is_within(end, job->real_input) && !caches_hold(job->real_input, end)) ||
	    triage_file(end) != ROLE_CUDA_CODE)
		return;
	error_set(&reason, link->path, 0,
		  "is a link to %s, which is left as it is: patch that, or use -o or cocl-run",
		  end);
	job->options->reporter->fail(&reason);
	job->counts[FILE_REFUSED]++;
}

static void look_outside(struct folder_job *job)
{
	struct needs_finder finder = { 0 };

	for (size_t i = 0; i < job->tree.count; i++) {
		const struct tree_entry *entry = &job->tree.items[i];

		if (S_ISLNK(entry->status.st_mode))
			refuse_if_link_out(job, entry);
		else if (tree_entry_has_contents(entry) && (entry->status.st_mode & S_IXUSR))
			needs_warn_of_unpatched(&finder, entry->path, job->real_input,
						job->options->reporter);
	}
	needs_finder_release(&finder);
}

/* A command that was killed at its very end has left nothing to do, and that is no failure. */
static bool check_outcome(const struct folder_job *job, struct error *error)
{
	if (job->counts[FILE_CHANGED] || job->counts[FILE_DONE_BEFORE] ||
	    (job->undoes && !job->counts[FILE_REFUSED]))
		return true;
	return error_set(error, job->input, 0, "holds no file that can be %s",
			 job->undoes ? "undone" : "patched");
}

static bool change_folder(const char *input, bool undoes, const struct deploy_options *options,
			  size_t counts[FILE_OUTCOME_COUNT], struct error *error)
{
	struct folder_job job = { .input = input, .options = options, .undoes = undoes };
	bool done = read_folder(&job, error) &&
		    spread_over_tree(&job.tree, options->reporter, work_on_entry, &job, error);

	if (done && !undoes)
		look_outside(&job);
	notes_warn_of_out_of_reach(&job.out_of_reach, input, options->reporter);
	for (int outcome = 0; outcome < FILE_OUTCOME_COUNT; outcome++)
		counts[outcome] = job.counts[outcome];
	tree_release(&job.tree);
	return done && check_outcome(&job, error);
}

bool deploy_in_place(const char *input, bool undoes, const struct deploy_options *options,
		     size_t counts[FILE_OUTCOME_COUNT], struct error *error)
{
	char target[PATH_MAX];
	struct stat status;

	memset(counts, 0, FILE_OUTCOME_COUNT * sizeof *counts);
	swap_watch_for_interruption();
	if (path_is_folder(input))
		return change_folder(input, undoes, options, counts, error);
	if (lstat(input, &status) != 0 || !S_ISLNK(status.st_mode))
		return change_named_file(input, undoes, options, counts, error);
	if (!realpath(input, target))
		return error_set(error, input, errno, "cannot open");
	if (caches_hold("", target))
		return error_set(error, input, 0,
				 "is a link to %s, in a package cache: use -o or cocl-run", target);
	return change_named_file(target, undoes, options, counts, error);
}
