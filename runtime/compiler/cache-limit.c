#include "runtime/compiler/cache-limit.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/list.h"
#include "runtime/base/lock.h"

enum {
	/*
	 * A count makes this share of the limit free, and the next comes when this process has
	 * filled it. So other processes' entries are noticed, and few writes read the folder.
	 */
	SLACK_DIVISOR = 16,
	NAME_BYTES = CACHE_NAME_DIGITS + 8,
};

struct entry {
	struct timespec used;
	uint64_t size;
	char name[NAME_BYTES];
};

struct entry_list {
	LIST_OF(struct entry);
};

static bool is_entry_name(const char *name)
{
	const char *suffix = name + strspn(name, "0123456789abcdef");

	return suffix == name + CACHE_NAME_DIGITS && strncmp(suffix, ".v", 2) == 0 && suffix[2] &&
	       !suffix[2 + strspn(suffix + 2, "0123456789")] && strlen(name) < NAME_BYTES;
}

/* Returns their total size. */
static uint64_t list_entries(DIR *folder, struct entry_list *entries)
{
	uint64_t total = 0;
	struct stat status;

	for (const struct dirent *file; (file = readdir(folder));) {
		if (!is_entry_name(file->d_name) ||
		    fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;

		struct entry entry = { .used = status.st_mtim, .size = status.st_size };

		strcpy(entry.name, file->d_name);
		LIST_ADD(NULL, entries, entry);
		total += entry.size;
	}
	return total;
}

static int compare_use(const void *left_entry, const void *right_entry)
{
	struct timespec left = ((const struct entry *)left_entry)->used;
	struct timespec right = ((const struct entry *)right_entry)->used;

	if (left.tv_sec != right.tv_sec)
		return left.tv_sec < right.tv_sec ? -1 : 1;
	return (left.tv_nsec > right.tv_nsec) - (left.tv_nsec < right.tv_nsec);
}

static void shrink(const char *path, uint64_t wanted_bytes)
{
	DIR *folder = opendir(path);
	struct entry_list entries = { 0 };

	if (!folder)
		return;

	uint64_t total = list_entries(folder, &entries);

	if (entries.count && total > wanted_bytes)
		qsort(entries.items, entries.count, sizeof *entries.items, compare_use);
	for (size_t i = 0; i < entries.count && total > wanted_bytes; i++) {
		unlinkat(dirfd(folder), entries.items[i].name, 0);
		total -= entries.items[i].size;
	}
	LIST_RELEASE(&entries);
	closedir(folder);
}

void cache_limit_enforce(const char *folder, uint64_t limit, uint64_t added_bytes)
{
	static struct lock lock = LOCK_INITIALIZER(LOCK_CACHE);
	static uint64_t known_room;
	uint64_t slack = limit / SLACK_DIVISOR;

	lock_take(&lock);
	if (added_bytes <= known_room) {
		known_room -= added_bytes;
	} else {
		shrink(folder, limit - slack);
		known_room = slack;
	}
	lock_release(&lock);
}
