#include "runtime/compiler/workspace.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "lib/buffer.h"
#include "lib/walk.h"
#include "runtime/base/settings.h"
#include "runtime/compiler/cache.h"

#define FOLDER_PREFIX "cocl-compiler-"

enum {
	ENOUGH_BYTES = 32 << 20,
	/* PoCL's paths have at most 1,024 bytes. */
	PLACE_LENGTH_LIMIT = 512,
	/* A folder that is younger may be about to be locked. */
	ABANDONED_SECONDS = 60,
};

static const char *parent;
static char folder[PATH_MAX];

static bool has_room(const char *place)
{
	struct statvfs space;

	return statvfs(place, &space) == 0 &&
	       (!space.f_blocks || space.f_bavail * space.f_frsize >= ENOUGH_BYTES);
}

/* The lock, which lasts as long as the process, shows that the folder is in use. */
static bool create_in(const char *place)
{
	if (!place || *place != '/' || strlen(place) > PLACE_LENGTH_LIMIT || !has_room(place) ||
	    snprintf(folder, sizeof folder, "%s/" FOLDER_PREFIX "XXXXXX", place) >= PATH_MAX ||
	    !mkdtemp(folder))
		return false;
	flock(open(folder, O_RDONLY | O_CLOEXEC), LOCK_EX);
	parent = place;
	return true;
}

static bool create_folder(void)
{
	const char *const places[] = { secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm" };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (create_in(places[i]))
			return true;
	return cache_make_folder(&error) && create_in(settings_get()->cache_folder);
}

/* An entry that is empty or relative would run a file from the program's folder. */
static void set_search_path(void)
{
	struct buffer path = { 0 };
	const char *rest = secure_getenv("PATH");

	buffer_add_text(&path, "/usr/bin:/bin");
	while (rest && *rest) {
		int length = (int)strcspn(rest, ":");

		if (*rest == '/')
			buffer_printf(&path, ":%.*s", length, rest);
		rest += length + (rest[length] == ':');
	}
	if (!path.failed)
		setenv("PATH", path.data, true);
	buffer_release(&path);
}

void workspace_create(void)
{
	umask(S_IRWXG | S_IRWXO);
	set_search_path();
	setenv("POCL_KERNEL_CACHE", "0", true);
	if (create_folder())
		setenv("TMPDIR", folder, true);
	/* PoCL has no devices unless this folder exists. */
	setenv("POCL_CACHE_DIR", parent ? folder : "/", true);
}

static void remove_if_abandoned(const char *name)
{
	char path[PATH_MAX];
	struct stat status;
	int descriptor;

	if (strncmp(name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0 ||
	    strlen(name) != strlen(FOLDER_PREFIX "XXXXXX") ||
	    snprintf(path, sizeof path, "%s/%s", parent, name) >= PATH_MAX)
		return;
	descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (descriptor < 0)
		return;
	if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
	    time(NULL) - status.st_mtime > ABANDONED_SECONDS &&
	    flock(descriptor, LOCK_EX | LOCK_NB) == 0)
		walk_remove(path);
	close(descriptor);
}

/* Those of processes that were killed. */
static void remove_abandoned(void)
{
	DIR *entries = opendir(parent);

	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));)
		remove_if_abandoned(entry->d_name);
	closedir(entries);
}

/* If it finds no linker, clang tries the one in the current folder. */
bool workspace_enter(struct error *error)
{
	static bool has_entered;

	if (!parent || chdir(folder) != 0)
		return error_set(error, NULL, 0,
				 "no folder for temporary files can be written: set TMPDIR");
	if (!has_entered)
		remove_abandoned();
	has_entered = true;
	return true;
}

void workspace_remove(void)
{
	if (parent)
		walk_remove(folder);
}
