#include "deploy/search-path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/table.h"
#include "lib/installation.h"

static bool add_folder(struct buffer *path, const char *folder, struct error *error)
{
	if (strpbrk(folder, ":$"))
		return error_set(
			error, folder, 0,
			"the loader cannot find libcocl in a folder with ':' or '$' in its name");
	buffer_printf(path, "%s%s", path->size ? ":" : "", folder);
	return !path->failed || error_set(error, NULL, ENOMEM, "cannot go on");
}

/*
 * Any library in a folder on the path could take the place of the one that the file found before.
 * So an installation has links to ours in a folder of its own.
 */
bool search_path_make(struct buffer *path, struct error *error)
{
	char *nearby = installation_find(API_SONAME, "runtime", PACKAGE);
	char configured[PATH_MAX];

	snprintf(configured, sizeof configured, "%s/" PACKAGE, configured_library_folder);

	bool is_elsewhere = nearby && strcmp(nearby, configured) != 0;
	bool done = (!is_elsewhere || add_folder(path, nearby, error)) &&
		    add_folder(path, configured, error);

	free(nearby);
	return done;
}

bool search_path_find(const char *search_path, const char *name, char found[PATH_MAX])
{
	for (const char *folder = search_path;; folder++) {
		int length = (int)strcspn(folder, ":");

		snprintf(found, PATH_MAX, "%.*s/%s", length, folder, name);
		if (access(found, R_OK) == 0)
			return true;
		folder += length;
		if (!*folder)
			return false;
	}
}
