#include "lib/walk.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>

enum {
	REMOVAL_ATTEMPTS = 100
};

static int compare_names(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static struct walk_entry describe(const FTSENT *found, size_t top_length)
{
	const char *rest = found->fts_level == FTS_ROOTLEVEL ? "" : found->fts_path + top_length;
	int kind = found->fts_info;
	bool is_unreadable = kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS;

	return (struct walk_entry){
		.path = found->fts_path,
		.relative = rest + strspn(rest, "/"),
		.depth = found->fts_level,
		.status = is_unreadable ? NULL : found->fts_statp,
		.error_number = is_unreadable ? found->fts_errno : 0,
	};
}

bool walk_folder(const char *top, unsigned depth_limit, walk_visitor *visit, void *data)
{
	char *const tops[] = { (char *)top, NULL };
	FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	bool goes_on = true;

	for (FTSENT *found; walk && goes_on && (found = fts_read(walk));) {
		if (found->fts_info == FTS_DP)
			continue;

		struct walk_entry entry = describe(found, strlen(top));

		if (entry.depth == depth_limit)
			fts_set(walk, found, FTS_SKIP);
		goes_on = visit(&entry, data);
	}

	struct walk_entry failure = { .path = top, .relative = "", .error_number = errno };

	if (walk)
		fts_close(walk);
	return goes_on && (!failure.error_number || visit(&failure, data));
}

/* Returns whether only files that were added meanwhile stood in the way. */
static bool remove_once(const char *path)
{
	char *const tops[] = { (char *)path, NULL };
	FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	bool was_refilled = false;
	bool was_refused = false;

	if (!walk)
		return false;
	for (const FTSENT *found; (found = fts_read(walk));) {
		if (found->fts_info == FTS_D || remove(found->fts_path) == 0 || errno == ENOENT)
			continue;
		was_refilled |= errno == ENOTEMPTY;
		was_refused |= errno != ENOTEMPTY;
	}
	fts_close(walk);
	return was_refilled && !was_refused;
}

void walk_remove(const char *path)
{
	for (int i = 0; i < REMOVAL_ATTEMPTS && remove_once(path); i++)
		continue;
}
