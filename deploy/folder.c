/* Copy a folder, with each CUDA file in it patched, or undone. */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "deploy/deploy.h"
#include "deploy/notes.h"
#include "deploy/staging.h"
#include "inventory/links.h"
#include "inventory/needs.h"
#include "inventory/paths.h"
#include "inventory/scripts.h"
#include "inventory/spread.h"
#include "lib/text.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"

struct folder_job {
	const char *input;
	const char *verb; /* "patched" or "undone" */
	enum file_outcome (*change)(struct folder_job *job, const struct tree_entry *entry,
				    const char *to, struct error *reason);
	struct rewrite_options options;
	const struct reporter *reporter;
	char real_input[PATH_MAX];
	const char *other_prefix; /* its path by way of the links that the user took, or NULL */
	struct tree tree;
	struct staging staging;
	struct needs_finder finder;
	const char **copies; /* the path of each entry in the staging folder */
	atomic_size_t counts[FILE_OUTCOME_COUNT];
	struct tally out_of_reach;
	struct tally with_prefix;
	atomic_bool failed;
	struct error *error; /* set by whoever sets `failed` */
};

struct file_job {
	struct move move;
	enum file_outcome on_failure;
	bool is_out_of_reach;
};

static struct move start_move(const struct folder_job *job, const struct tree_entry *entry)
{
	return (struct move){ .entry = entry,
			      .input = job->real_input,
			      .output = job->staging.target };
}

static void note_cuda(const struct survey *survey, const char *path UNUSED, void *context)
{
	struct file_job *file = context;

	file->on_failure = survey_found_cuda(survey) ? FILE_REFUSED : FILE_OTHER;
	file->is_out_of_reach = survey->out_of_reach;
}

static const char *move_path(int64_t tag, const char *text, void *context)
{
	struct file_job *file = context;

	return move_loader_path(&file->move, tag, text);
}

static enum file_outcome patch_file(struct folder_job *job, const struct tree_entry *entry,
				    const char *to, struct error *reason)
{
	enum file_role role = triage_file(entry->path);
	struct file_job file = { start_move(job, entry),
				 role == ROLE_CUDA_CODE ? FILE_REFUSED : FILE_OTHER, false };
	struct rewrite_options options = job->options;

	if (role == ROLE_NVIDIAS)
		return FILE_NVIDIAS;
	if (file_holds_prefix(entry->path, job->real_input) ||
	    (job->other_prefix && file_holds_prefix(entry->path, job->other_prefix)))
		tally_add(&job->with_prefix, entry);
	if (role == ROLE_DATA && script_find_library(entry->path))
		tally_add(&job->out_of_reach, entry);
	if (role != ROLE_CODE && role != ROLE_CUDA_CODE)
		return FILE_OTHER;
	options.leads_to_cuda = move_changes_loader_paths(&file.move) &&
				needs_find_unpatched(&job->finder, entry->path).count;
	options.move_path = move_path;
	options.observe = note_cuda;
	options.context = &file;

	bool done = rewrite_patch(entry->path, to, &options, reason);

	if (!done && file.is_out_of_reach)
		tally_add(&job->out_of_reach, entry);
	arena_release(&file.move.arena);
	return done ? FILE_CHANGED : file.on_failure;
}

static enum file_outcome undo_file(struct folder_job *job, const struct tree_entry *entry,
				   const char *to, struct error *reason)
{
	if (triage_file(entry->path) != ROLE_PATCHED)
		return FILE_OTHER;
	return rewrite_undo(entry->path, to, &job->options, reason) ? FILE_CHANGED : FILE_REFUSED;
}

static void warn_of(const struct folder_job *job, const struct tree_entry *entry, const char *text)
{
	struct error warning;

	error_set(&warning, entry->path, 0, "%s", text);
	job->reporter->warn(&warning);
}

static bool write_file(struct folder_job *job, const struct tree_entry *entry, const char *copy,
		       struct error *error)
{
	enum file_outcome outcome = job->change(job, entry, copy, error);

	job->counts[outcome]++;
	if (outcome == FILE_CHANGED)
		return chmod(copy, entry->status.st_mode & ACCESSPERMS) == 0 ||
		       error_set(error, copy, errno, "cannot write");
	if (outcome == FILE_REFUSED)
		job->reporter->fail(error);
	if (entry->is_followed)
		return true;
	if (entry->status.st_mode & (S_ISUID | S_ISGID))
		warn_of(job, entry, "the copy does not keep its set-uid or set-gid bit");
	return copy_file(entry->path, copy, error);
}

static void work_on_entry(size_t index, void *context)
{
	struct folder_job *job = context;
	const struct tree_entry *entry = &job->tree.items[index];
	struct error error;

	if (job->failed)
		return;
	if (!write_file(job, entry, job->copies[index], &error) &&
	    !atomic_exchange(&job->failed, true))
		*job->error = error;
}

static bool write_files(struct folder_job *job)
{
	return spread_over_tree(&job->tree, job->reporter, work_on_entry, job, job->error) &&
	       !job->failed && needs_finder_check(&job->finder, job->error);
}

static bool make_folders(struct folder_job *job)
{
	struct arena *arena = &job->tree.arena;

	job->copies = arena_allocate(arena, job->tree.count, sizeof *job->copies);
	if (!job->copies)
		return error_set(job->error, job->input, ENOMEM, "cannot read");
	for (size_t i = 1; i < job->tree.count; i++) {
		const struct tree_entry *entry = &job->tree.items[i];

		job->copies[i] = path_in_folder(arena, job->staging.folder, entry->relative);
		if (!job->copies[i] ||
		    (S_ISDIR(entry->status.st_mode) && mkdir(job->copies[i], S_IRWXU) != 0))
			return error_set(job->error, job->staging.name, errno, "cannot write %s",
					 entry->relative);
	}
	return true;
}

static bool copy_symbolic_link(struct folder_job *job, const struct tree_entry *entry,
			       const char *copy)
{
	struct move move = start_move(job, entry);
	const char *text = move_link_text(&move);
	bool done = text && symlink(text, copy) == 0;

	arena_release(&move.arena);
	return done;
}

/* Some file systems have no hard links, and all limit their number. */
static bool make_hard_link(const char *first, const char *copy)
{
	struct error ignored;

	return link(first, copy) == 0 ||
	       ((errno == EPERM || errno == EMLINK || errno == EOPNOTSUPP) &&
		copy_file(first, copy, &ignored));
}

static bool make_link(struct folder_job *job, const struct tree_entry *entry, const char *copy)
{
	const char *first = entry->same_as ? job->copies[entry->same_as - job->tree.items] : copy;
	struct stat written;

	/* A link that was followed stays a link if its file was not patched after all. */
	if (S_ISLNK(entry->status.st_mode) ||
	    (entry->is_followed && (lstat(first, &written) != 0 || !S_ISREG(written.st_mode))))
		return copy_symbolic_link(job, entry, copy);
	if (entry->same_as)
		return make_hard_link(first, copy);
	if (!S_ISREG(entry->status.st_mode) && !S_ISDIR(entry->status.st_mode))
		warn_of(job, entry, "left out: it is a pipe, a socket or a device");
	return true;
}

static bool make_links(struct folder_job *job)
{
	for (size_t i = 1; i < job->tree.count; i++)
		if (!make_link(job, &job->tree.items[i], job->copies[i]))
			return error_set(job->error, job->staging.name, errno, "cannot write %s",
					 job->tree.items[i].relative);
	return true;
}

/* This comes last, and from the inside out: a read-only folder cannot be filled, or moved. */
static bool set_folder_modes(struct folder_job *job)
{
	for (size_t i = job->tree.count; i-- > (job->staging.makes_target ? 0 : 1);) {
		const struct tree_entry *entry = &job->tree.items[i];

		if (!S_ISDIR(entry->status.st_mode))
			continue;

		const char *path =
			path_in_folder(&job->tree.arena, job->staging.target, entry->relative);

		if (!path || chmod(path, entry->status.st_mode & ALLPERMS) != 0)
			return error_set(job->error, job->staging.name, errno,
					 "cannot set the mode of %s", entry->relative);
	}
	return true;
}

static bool check_target(struct folder_job *job)
{
	const struct staging *staging = &job->staging;

	if (!realpath(job->input, job->real_input))
		return error_set(job->error, job->input, errno, "cannot read");
	if (path_is_within(staging->target, job->real_input))
		return error_set(
			job->error, staging->name, 0,
			"is the input, or lies in it: choose another place for the output");
	return true;
}

/* An installer records the path that it was given, which $PWD may still spell. */
static const char *find_other_prefix(struct folder_job *job)
{
	struct arena *arena = &job->tree.arena;
	const char *input = text_after(job->input, "./") ?: job->input;
	char *working = input[0] == '/' ? NULL : get_current_dir_name();
	char *path = working ? path_in_folder(arena, working, strcmp(input, ".") == 0 ? "" : input)
			     : arena_copy(arena, input, strlen(input));

	free(working);
	if (!path || path[0] != '/')
		return NULL;
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	return strcmp(path, job->real_input) == 0 ? NULL : path;
}

static bool read_input(struct folder_job *job)
{
	if (!tree_read(&job->tree, job->input, job->error))
		return false;
	if (job->change == patch_file)
		links_follow_to_cuda(&job->tree);
	job->other_prefix = find_other_prefix(job);
	return true;
}

static bool check_any_changed(struct folder_job *job)
{
	return job->counts[FILE_CHANGED] ||
	       error_set(job->error, job->input, 0, "holds no file that can be %s", job->verb);
}

/* A search path may lead out of the output, to what the input did not hold either. */
static void warn_of_outside_libraries(struct folder_job *job)
{
	for (size_t i = 0; i < job->tree.count; i++) {
		const struct tree_entry *entry = &job->tree.items[i];

		if (!tree_entry_has_contents(entry) || !(entry->status.st_mode & S_IXUSR))
			continue;

		const char *path =
			path_in_folder(&job->tree.arena, job->staging.name, entry->relative);

		if (path)
			needs_warn_of_unpatched(&job->finder, path, job->staging.target,
						job->reporter);
	}
}

static bool copy_folder(struct folder_job *job, const char *output,
			const struct deploy_options *options, size_t counts[FILE_OUTCOME_COUNT],
			struct error *error)
{
	struct staging *staging = &job->staging;

	job->options = deploy_rewrite_options(options);
	job->reporter = options->reporter;
	job->error = error;

	bool done = staging_aim(staging, output, error) && check_target(job) &&
		    staging_open_empty(staging, error) && read_input(job) && make_folders(job) &&
		    write_files(job) && check_any_changed(job) && make_links(job) &&
		    staging_commit(staging, error) && set_folder_modes(job);

	if (done && job->change == patch_file) {
		warn_of_outside_libraries(job);
		notes_warn_of_prefix(&job->with_prefix, output, job->real_input, job->reporter);
	}
	notes_warn_of_out_of_reach(&job->out_of_reach, job->input, job->reporter);
	for (int outcome = 0; outcome < FILE_OUTCOME_COUNT; outcome++)
		counts[outcome] = job->counts[outcome];
	staging_close(staging);
	tree_release(&job->tree);
	needs_finder_release(&job->finder);
	return done;
}

bool deploy_folder(const char *input, const char *output, const struct deploy_options *options,
		   size_t counts[FILE_OUTCOME_COUNT], struct error *error)
{
	struct folder_job job = { .input = input, .verb = "patched", .change = patch_file };

	return copy_folder(&job, output, options, counts, error);
}

bool deploy_undo_folder(const char *input, const char *output, const struct deploy_options *options,
			size_t counts[FILE_OUTCOME_COUNT], struct error *error)
{
	struct folder_job job = { .input = input, .verb = "undone", .change = undo_file };

	return copy_folder(&job, output, options, counts, error);
}
