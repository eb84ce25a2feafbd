#include "inventory/tree.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/buffer.h"

bool path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool add_entry(struct tree *tree, struct buffer *entries, const FTSENT *found,
		      struct error *error)
{
	const FTSENT *top = found;

	if (found->fts_info == FTS_DNR || found->fts_info == FTS_ERR || found->fts_info == FTS_NS)
		return error_set(error, found->fts_path, found->fts_errno, "cannot read");
	if (found->fts_info == FTS_DP)
		return true;
	while (top->fts_level > FTS_ROOTLEVEL)
		top = top->fts_parent;

	struct tree_entry entry = {
		.path = arena_copy(&tree->arena, found->fts_path, found->fts_pathlen),
		.status = *found->fts_statp,
	};

	if (entry.path) {
		entry.relative = entry.path + top->fts_pathlen;
		entry.relative += strspn(entry.relative, "/");
		buffer_add(entries, &entry, sizeof entry);
	}
	return (entry.path && !entries->failed) ||
	       error_set(error, found->fts_path, ENOMEM, "cannot read");
}

static int compare_files(const void *left_item, const void *right_item)
{
	const struct tree_entry *left_entry = left_item;
	const struct tree_entry *right_entry = right_item;
	const struct stat *left = &left_entry->status;
	const struct stat *right = &right_entry->status;

	if (left_entry->is_followed != right_entry->is_followed)
		return left_entry->is_followed ? 1 : -1;
	if (left->st_dev != right->st_dev)
		return left->st_dev < right->st_dev ? -1 : 1;
	return (left->st_ino > right->st_ino) - (left->st_ino < right->st_ino);
}

static void keep_entry(void *entry)
{
	(void)entry;
}

/* If memory runs out, a hard link is only taken for a file of its own. */
void tree_find_twins(struct tree *tree)
{
	void *seen = NULL;

	for (size_t i = 0; i < tree->count; i++) {
		struct tree_entry *entry = &tree->entries[i];

		if (!S_ISREG(entry->status.st_mode) ||
		    (entry->status.st_nlink < 2 && !entry->is_followed))
			continue;

		struct tree_entry **first = tsearch(entry, &seen, compare_files);

		if (first && *first != entry)
			entry->same_as = *first;
	}
	tdestroy(seen, keep_entry);
}

bool tree_read(struct tree *tree, const char *top, struct error *error)
{
	char *const tops[] = { (char *)top, NULL };
	FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	struct buffer entries = { 0 };
	const FTSENT *found;
	bool done = true;

	*tree = (struct tree){ 0 };
	if (!walk)
		return error_set(error, top, errno, "cannot read");
	while (done && (found = fts_read(walk)))
		done = add_entry(tree, &entries, found, error);
	if (done && errno)
		done = error_set(error, top, errno, "cannot read");
	fts_close(walk);
	tree->entries = (struct tree_entry *)entries.data;
	tree->count = entries.size / sizeof *tree->entries;
	tree_find_twins(tree);
	return done;
}

void tree_release(struct tree *tree)
{
	free(tree->entries);
	arena_release(&tree->arena);
}
