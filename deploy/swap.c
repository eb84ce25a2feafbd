#include "deploy/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include "deploy/interruption.h"
#include "lib/text.h"
#include "lib/walk.h"
#include "rewrite/original.h"

/* A spare name is this and a hash of the real name, which may be as long as a name can be. */
#define SPARE_PREFIX ".cocl-swap-"
#define SPARE_SIZE (sizeof SPARE_PREFIX + 16)

#define OPEN_ATTEMPTS 100

/* Held while a whole file has spare names. */
static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;

static void stop_naming(void)
{
	pthread_mutex_lock(&naming);
}

void swap_watch_for_interruption(void)
{
	interruption_watch(stop_naming);
}

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

static void make_spare_name(char spare[SPARE_SIZE], const char *path)
{
	const char *name = basename(path);

	snprintf(spare, SPARE_SIZE, SPARE_PREFIX "%016" PRIx64,
		 (uint64_t)XXH64(name, strlen(name), 0));
}

static bool is_same_file(const struct stat *first, const struct stat *second)
{
	return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool names_old_file(const struct swap *swap, const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && is_same_file(&status, &swap->old.status);
}

bool swap_add_name(struct swap *swap, const char *path)
{
	if (!names_old_file(swap, path))
		return false;

	int length = folder_length(path);
	char *spare = arena_allocate(&swap->arena, length + SPARE_SIZE, 1);

	swap->names.failed |= !spare;
	if (spare) {
		memcpy(spare, path, length);
		make_spare_name(spare + length, path);
		LIST_ADD(&swap->arena, &swap->names, (struct swap_name){ path, spare });
	}
	return true;
}

/* Without locks, as on some clusters, go on: each file is still whole. */
static void await_lock(const struct swap *swap)
{
	struct error note;

	if (flock(swap->old.descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return;
	error_set(&note, swap->old.path, 0, "waiting for another process, which has locked it");
	swap->reporter->warn(&note);
	TEMP_FAILURE_RETRY(flock(swap->old.descriptor, LOCK_EX));
}

bool swap_open(struct swap *swap, const char *path, const struct reporter *reporter,
	       struct error *error)
{
	struct old_file *old = &swap->old;

	*swap = (struct swap){ .old.path = path, .reporter = reporter };
	for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
		old->descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		if (old->descriptor < 0)
			return error_set(error, path, errno, "cannot open");
		await_lock(swap);
		if (fstat(old->descriptor, &old->status) != 0)
			return error_set(error, path, errno, "cannot read");
		if (swap_add_name(swap, path))
			return !swap->names.failed || error_set(error, path, ENOMEM, "cannot read");
		/* The command that held the lock has replaced it. */
		close(old->descriptor);
	}
	old->descriptor = -1;
	return error_set(error, path, 0,
			 "keeps changing, or its file system gives it no fixed number");
}

void swap_close(struct swap *swap)
{
	if (swap->old.descriptor >= 0)
		close(swap->old.descriptor);
	arena_release(&swap->arena);
}

/* A package manager takes no lock of ours. */
static bool check_unchanged(const struct swap *swap, struct error *error)
{
	const struct stat *old = &swap->old.status;
	struct stat now;

	FOR_EACH (name, &swap->names)
		if (lstat(name.path, &now) != 0 || !is_same_file(&now, old) ||
		    now.st_size != old->st_size || now.st_mtim.tv_sec != old->st_mtim.tv_sec ||
		    now.st_mtim.tv_nsec != old->st_mtim.tv_nsec)
			return error_set(error, name.path, 0,
					 "changed while it was being read: try again");
	return true;
}

static bool link_spares(const struct swap *swap, struct error *error)
{
	const struct swap_name *names = swap->names.items;

	for (size_t i = 1; i < swap->names.count; i++) {
		unlink(names[i].spare);
		if (link(names[0].spare, names[i].spare) != 0)
			return error_set(error, names[i].path, errno, "cannot write");
	}
	return true;
}

static bool rename_spares(const struct swap *swap, struct error *error)
{
	FOR_EACH (name, &swap->names)
		if (rename(name.spare, name.path) != 0)
			return error_set(error, name.path, errno, "cannot write");
	return true;
}

static bool name_output(const struct swap *swap, struct output_file *output, struct error *error)
{
	pthread_mutex_lock(&naming);

	bool done = output_commit(output, error) && link_spares(swap, error) &&
		    check_unchanged(swap, error) && rename_spares(swap, error);

	FOR_EACH (name, done ? NULL : &swap->names)
		unlink(name.spare);
	pthread_mutex_unlock(&naming);
	return done;
}

bool swap_commit(struct swap *swap, struct output_file *output, struct error *error)
{
	/* The output locks its file, and this keeps that lock until the last name is given. */
	int new = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
	bool done;

	/* The old file is about to go, so the new one must be on the disk first. */
	if (swap->names.failed)
		done = error_set(error, swap->old.path, ENOMEM, "cannot write");
	else if (new < 0 || !attributes_copy(&swap->old, new, swap->reporter) ||
		 (fsync(new) != 0 && errno != EINVAL))
		done = error_set(error, swap->old.path, errno, "cannot write");
	else
		done = name_output(swap, output, error);
	if (new >= 0)
		close(new);
	output_discard(output);
	return done;
}

/* The spare name that a leftover has, or that it was being written for; else NULL. */
static const char *find_spare_name(const char *path)
{
	const char *name = basename(path);
	size_t length = strlen(name);

	if (!text_starts(name, ".cocl-") || length < SPARE_SIZE - 1)
		return NULL;

	const char *spare = name + length - (SPARE_SIZE - 1);
	const char *hash = text_after(spare, SPARE_PREFIX);

	return hash && !hash[strspn(hash, "0123456789abcdef")] ? spare : NULL;
}

bool swap_is_leftover(const char *path)
{
	return find_spare_name(path);
}

static bool is_leftover_of(const char *leftover, const char *path)
{
	const char *found = find_spare_name(leftover);
	char spare[SPARE_SIZE];

	if (!found)
		return false;
	make_spare_name(spare, path);
	return strcmp(found, spare) == 0;
}

static const char *find_target(const struct tree *tree, const char *leftover)
{
	int length = folder_length(leftover);

	for (size_t i = 0; i < tree->count; i++) {
		const char *path = tree->items[i].path;

		if (S_ISREG(tree->items[i].status.st_mode) && folder_length(path) == length &&
		    memcmp(path, leftover, length) == 0 && is_leftover_of(leftover, path))
			return path;
	}
	return NULL;
}

static bool has_real_name(const struct tree *tree, const struct tree_entry *leftover)
{
	for (size_t i = 0; i < tree->count; i++)
		if (is_same_file(&tree->items[i].status, &leftover->status) &&
		    !swap_is_leftover(tree->items[i].path))
			return true;
	return false;
}

/* Once we have the target's lock, whatever is still there is no living command's. */
static void recover(const char *leftover, const char *target, bool was_begun,
		    const struct reporter *reporter)
{
	struct swap swap = { .old.descriptor = -1 };
	struct error warning;

	/* The user may have put another file there since. */
	bool finishes = target && swap_open(&swap, target, reporter, &warning) && was_begun &&
			(file_undoes_to(leftover, target) || file_undoes_to(target, leftover));

	if ((finishes ? rename(leftover, target) : unlink(leftover)) != 0 && errno != ENOENT) {
		error_set(&warning, leftover, errno, "cannot clear what an earlier command left");
		reporter->warn(&warning);
	}
	swap_close(&swap);
}

bool swap_recover_tree(const struct tree *tree, const struct reporter *reporter)
{
	bool found = false;

	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_entry *entry = &tree->items[i];

		if (!S_ISREG(entry->status.st_mode) || !swap_is_leftover(entry->path))
			continue;
		recover(entry->path, find_target(tree, entry->path), has_real_name(tree, entry),
			reporter);
		found = true;
	}
	return found;
}

struct recovery {
	const char *target;
	const struct reporter *reporter;
};

static bool recover_neighbour(const struct walk_entry *entry, void *data)
{
	const struct recovery *recovery = data;

	if (entry->depth && is_leftover_of(entry->path, recovery->target))
		recover(entry->path, recovery->target, false, recovery->reporter);
	return true;
}

void swap_recover_file(const char *path, const struct reporter *reporter)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
	walk_folder(folder, 1, recover_neighbour, &(struct recovery){ path, reporter });
}
