#include "inventory/paths.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_in_folder(struct arena *arena, const char *folder, const char *name)
{
	size_t size = strlen(folder) + sizeof "/" + strlen(name);
	char *path = arena_allocate(arena, size, 1);

	if (path)
		snprintf(path, size, "%s/%s", folder, name);
	return path;
}

bool path_is_within(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

	return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}
