#include "deploy/caches.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "inventory/paths.h"
#include "lib/text.h"

static bool folder_has(const char *folder, const char *name)
{
	char path[PATH_MAX];

	return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
	       access(path, F_OK) == 0;
}

/* A package that conda or mamba has unpacked, or the place for all that uv has. */
static bool is_cache(const char *folder)
{
	return folder_has(folder, "info/repodata_record.json") ||
	       (text_starts(basename(folder), "archive-v") &&
		folder_has(folder, "../CACHEDIR.TAG"));
}

void caches_leave_out(struct tree *tree)
{
	const char *cache = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < tree->count; i++) {
		struct tree_entry entry = tree->items[i];

		if (cache && path_is_within(entry.path, cache))
			continue;
		if (i && S_ISDIR(entry.status.st_mode) && is_cache(entry.path))
			cache = entry.path;
		entry.same_as = NULL;
		tree->items[kept++] = entry;
	}
	tree->count = kept;
	tree_find_hard_links(tree);
}

bool caches_hold(const char *real_top, const char *real_path)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof folder, "%s", real_path);
	for (char *slash; (slash = strrchr(folder, '/')) > folder + strlen(real_top);) {
		*slash = '\0';
		if (is_cache(folder))
			return true;
	}
	return false;
}
