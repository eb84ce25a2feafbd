#include "deploy/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "deploy/interruption.h"
#include "inventory/paths.h"
#include "inventory/tree.h"
#include "lib/file.h"
#include "lib/walk.h"
#include "rewrite/plan.h"

#define WORK_NAME ".cocl-partial"

/* How much of the target's name goes into that of a work folder beside it. */
#define NAME_PART_LIMIT 200

/* Shared with the thread that waits for an interruption. */
static struct {
	pthread_mutex_t mutex; /* held while the folder is made, moved or removed */
	char path[PATH_MAX];   /* empty until it is ours */
	const char *contents;  /* NULL once they are removed */
	const char *lock_path;
	int lock;	/* a descriptor */
	bool must_stay; /* the target is part written, which only this folder shows */
} work = { .mutex = PTHREAD_MUTEX_INITIALIZER };

bool copy_file(const char *from, const char *to, struct error *error)
{
	struct output_file output = { 0 };
	struct mapped_file file;
	bool done = file_map(&file, from, error) &&
		    output_open(&output, to, S_IRUSR | S_IWUSR, error) &&
		    plan_write(&(struct plan){ .base = file.data, .base_size = file.size }, &output,
			       error) &&
		    output_commit(&output, error);
	const struct timespec times[] = { file.status.st_atim, file.status.st_mtim };

	if (done && (chmod(to, file.status.st_mode & ACCESSPERMS) != 0 ||
		     utimensat(AT_FDCWD, to, times, 0) != 0))
		done = error_set(error, to, errno, "cannot write");
	output_discard(&output);
	file_unmap(&file);
	return done;
}

/* The absolute form of a path whose last part does not exist. */
static const char *resolve_new(struct arena *arena, const char *path)
{
	char *for_folder = arena_copy(arena, path, strlen(path));
	char *for_name = arena_copy(arena, path, strlen(path));
	char folder[PATH_MAX];

	if (!for_folder || !for_name || !realpath(dirname(for_folder), folder))
		return NULL;
	return path_in_folder(arena, folder, basename(for_name));
}

bool staging_aim(struct staging *staging, const char *target, struct error *error)
{
	char resolved[PATH_MAX];
	struct stat status;

	*staging = (struct staging){ .name = target };
	if (lstat(target, &status) != 0)
		staging->target = resolve_new(&staging->arena, target);
	else if (stat(target, &status) != 0 || !S_ISDIR(status.st_mode))
		return error_set(error, target, 0, "exists, and is not a folder");
	else if (realpath(target, resolved))
		staging->target = arena_copy(&staging->arena, resolved, strlen(resolved));
	return staging->target || error_set(error, target, errno, "cannot make the folder");
}

static void empty_work_folder(void)
{
	if (!work.contents)
		return;
	walk_remove(work.contents);
	unlink(work.lock_path);
	close(work.lock);
	work.contents = NULL;
}

/* This fails, as it should, if another command has taken the folder since. */
static void remove_work_folder(void)
{
	if (work.path[0] && !work.must_stay)
		rmdir(work.path);
	work.path[0] = '\0';
}

static void abandon_work(void)
{
	pthread_mutex_lock(&work.mutex);
	empty_work_folder();
	remove_work_folder();
}

static bool is_own_folder(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

/* It must be on the target's file system, and a target that exists may be a mount point. */
static const char *choose_work_folder(struct staging *staging)
{
	const char *name = strrchr(staging->target, '/') + 1;
	char beside[PATH_MAX + sizeof WORK_NAME + 1];

	snprintf(beside, sizeof beside, "%.*s" WORK_NAME "-%.*s", (int)(name - staging->target),
		 staging->target, NAME_PART_LIMIT, name);
	staging->makes_target = !path_is_folder(staging->target) || is_own_folder(beside);
	if (staging->makes_target)
		return arena_copy(&staging->arena, beside, strlen(beside));
	return path_in_folder(&staging->arena, staging->target, WORK_NAME);
}

/* An interruption must be able to end the wait. Without locks, as on some clusters, go on. */
static void await_lock(int lock)
{
	if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return;
	pthread_mutex_unlock(&work.mutex);
	TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
	pthread_mutex_lock(&work.mutex);
}

/* Returns the lock's descriptor, or -1. A command that ends removes the lock that we wait for. */
static int lock_work_folder(const char *path, const char *lock_path)
{
	struct stat status;

	for (;;) {
		if (mkdir(path, S_IRWXU) != 0) {
			if (errno != EEXIST)
				return -1;
			if (lstat(path, &status) == 0 && !is_own_folder(path)) {
				errno = EEXIST;
				return -1;
			}
		}

		int lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
				S_IRUSR | S_IWUSR);

		if (lock < 0 && errno == ENOENT)
			continue;
		if (lock < 0)
			return -1;
		await_lock(lock);
		if (fstat(lock, &status) != 0 || path_leads_to(lock_path, &status))
			return lock;
		close(lock);
	}
}

static bool take_work_folder(struct staging *staging, const char *path)
{
	const char *lock_path = path_in_folder(&staging->arena, path, "lock");

	staging->folder = path_in_folder(&staging->arena, path, "new");
	work.lock = lock_path && staging->folder ? lock_work_folder(path, lock_path) : -1;
	if (work.lock < 0)
		return false;
	snprintf(work.path, sizeof work.path, "%s", path);
	work.lock_path = lock_path;
	work.contents = staging->folder;
	walk_remove(staging->folder);
	return mkdir(staging->folder, ACCESSPERMS) == 0;
}

static bool is_top_or_work_folder(const struct walk_entry *entry, void *data UNUSED)
{
	return !entry->depth || strcmp(entry->relative, WORK_NAME) == 0;
}

static bool refuse_target(const struct staging *staging, struct error *error)
{
	work.must_stay = false;
	return error_set(error, staging->name, 0, "is not empty: remove it, or name a new folder");
}

bool staging_open(struct staging *staging, struct error *error)
{
	const char *path = choose_work_folder(staging);
	bool is_in_use = staging->is_exclusive &&
			 !walk_folder(staging->target, 1, is_top_or_work_folder, NULL);

	if (!path)
		return error_set(error, staging->name, ENOMEM, "cannot make the folder");
	if (is_in_use && !is_own_folder(path))
		return refuse_target(staging, error);
	work.must_stay = is_in_use;
	interruption_watch(abandon_work);
	pthread_mutex_lock(&work.mutex);

	bool made = take_work_folder(staging, path) ||
		    error_set(error, staging->name, errno, "cannot make the folder");

	pthread_mutex_unlock(&work.mutex);
	return made;
}

bool staging_open_empty(struct staging *staging, struct error *error)
{
	staging->is_exclusive = true;
	return staging_open(staging, error);
}

static bool have_same_bytes(const char *first_path, const char *second_path)
{
	struct mapped_file first = { 0 };
	struct mapped_file second = { 0 };
	struct error ignored;
	bool same = file_map(&first, first_path, &ignored) &&
		    file_map(&second, second_path, &ignored) && first.size == second.size &&
		    memcmp(first.data, second.data, first.size) == 0;

	file_unmap(&first);
	file_unmap(&second);
	return same;
}

static bool have_same_text(const char *first_link, const char *second_link)
{
	char first[PATH_MAX];
	char second[PATH_MAX];
	ssize_t size = readlink(first_link, first, sizeof first);

	return size >= 0 && readlink(second_link, second, sizeof second) == size &&
	       memcmp(first, second, size) == 0;
}

/* *IS_SPLIT is set if the entry lacks a hard link that OURS has. */
static bool is_same(const struct tree_entry *entry, const char *ours, bool *is_split)
{
	struct stat status;

	if (lstat(ours, &status) != 0 ||
	    (status.st_mode & S_IFMT) != (entry->status.st_mode & S_IFMT))
		return false;
	if (S_ISDIR(status.st_mode))
		return true;
	if (S_ISLNK(status.st_mode))
		return have_same_text(entry->path, ours);
	*is_split |= entry->status.st_nlink < status.st_nlink;
	return have_same_bytes(entry->path, ours);
}

/* Where the entry of the target would be in our folder, or NULL if it is of the work folder. */
static const char *find_ours(struct staging *staging, const struct tree_entry *entry)
{
	if (path_is_within(entry->path, work.path))
		return NULL;
	return path_in_folder(&staging->arena, staging->folder, entry->relative);
}

/*
 * Take out of our folder each entry that a killed command already moved. If anything in the target
 * is not what we would write, it is someone's work, and the target is refused.
 */
static bool drop_what_is_there(struct staging *staging, struct error *error)
{
	struct tree tree;
	bool is_split = false;
	bool done = tree_read(&tree, staging->target, error);

	for (size_t i = 1; done && i < tree.count; i++) {
		const char *ours = find_ours(staging, &tree.items[i]);

		if (ours && !is_same(&tree.items[i], ours, &is_split))
			done = refuse_target(staging, error);
	}
	for (size_t i = tree.count; done && i-- > 1;) {
		const struct tree_entry *entry = &tree.items[i];
		const char *ours = find_ours(staging, entry);
		bool replaces = is_split && S_ISREG(entry->status.st_mode);

		if (ours && (replaces ? rename(ours, entry->path) : remove(ours)) != 0)
			done = refuse_target(staging, error);
	}
	tree_release(&tree);
	return done;
}

static bool move_entries(struct staging *staging, struct error *error)
{
	struct tree tree;
	bool done = tree_read(&tree, staging->folder, error);

	if (done)
		work.must_stay = staging->is_exclusive;
	for (size_t i = 1; done && i < tree.count; i++) {
		const struct tree_entry *entry = &tree.items[i];

		if (strchr(entry->relative, '/'))
			continue;

		const char *to = path_in_folder(&staging->arena, staging->target, entry->relative);

		if (!to || rename(entry->path, to) != 0)
			done = error_set(error, staging->name, errno, "cannot write %s",
					 entry->relative);
	}
	tree_release(&tree);
	return done;
}

bool staging_commit(struct staging *staging, struct error *error)
{
	bool done;

	pthread_mutex_lock(&work.mutex);
	if (path_is_folder(staging->target))
		done = (!staging->is_exclusive || drop_what_is_there(staging, error)) &&
		       move_entries(staging, error);
	else
		done = rename(staging->folder, staging->target) == 0 ||
		       error_set(error, staging->name, errno, "cannot write");
	if (done)
		work.must_stay = false;
	pthread_mutex_unlock(&work.mutex);
	return done;
}

void staging_close(struct staging *staging)
{
	pthread_mutex_lock(&work.mutex);
	empty_work_folder();
	pthread_mutex_unlock(&work.mutex);
	arena_release(&staging->arena);
}

void staging_end(void)
{
	pthread_mutex_lock(&work.mutex);
	remove_work_folder();
	pthread_mutex_unlock(&work.mutex);
}
