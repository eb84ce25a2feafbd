#include "inventory/tree.h"

#include <errno.h>

#include "lib/map.h"
#include "lib/walk.h"

struct reading {
	struct tree *tree;
	struct error *error;
};

static bool add_entry(const struct walk_entry *found, void *data)
{
	struct reading *reading = data;

	/* It has gone since its folder was listed. */
	if (!found->status && found->depth && found->error_number == ENOENT)
		return true;
	if (!found->status)
		return error_set(reading->error, found->path, found->error_number, "cannot read");

	const char *path = arena_copy(&reading->tree->arena, found->path, strlen(found->path));
	struct tree_entry entry = { .path = path, .status = *found->status };

	if (path)
		entry.relative = path + strlen(path) - strlen(found->relative);
	return (path && LIST_ADD(NULL, reading->tree, entry)) ||
	       error_set(reading->error, found->path, ENOMEM, "cannot read");
}

/* If memory runs out, a hard link is only taken for a file of its own. */
void tree_find_hard_links(struct tree *tree)
{
	struct map firsts = { 0 };

	for (size_t i = 0; i < tree->count; i++) {
		struct tree_entry *entry = &tree->items[i];

		if (!S_ISREG(entry->status.st_mode) ||
		    (entry->status.st_nlink < 2 && !entry->is_followed))
			continue;

		uint64_t identity[] = { entry->status.st_dev, entry->status.st_ino,
					entry->is_followed };
		const char *key = arena_copy(&tree->arena, identity, sizeof identity);
		void **first = key ? map_slot(NULL, &firsts, key, sizeof identity) : NULL;

		if (first && *first)
			entry->same_as = *first;
		else if (first)
			*first = entry;
	}
	map_release(&firsts);
}

bool tree_read(struct tree *tree, const char *top, struct error *error)
{
	*tree = (struct tree){ 0 };

	bool done = walk_folder(top, WALK_ANY_DEPTH, add_entry, &(struct reading){ tree, error });

	tree_find_hard_links(tree);
	return done;
}

void tree_release(struct tree *tree)
{
	free(tree->items);
	arena_release(&tree->arena);
}
