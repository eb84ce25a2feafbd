#include "runtime/base/tree.h"

#include <stddef.h>

struct search {
	const void *key;
	tree_order *compare;
	const void *found;
};

/* It never reports a match, so the search goes down to a leaf, past each better item. */
static int note_candidate(const void *argument, const void *item)
{
	struct search *search = (struct search *)argument;

	if (search->compare(search->key, item) > 0)
		return 1;
	search->found = item;
	return -1;
}

void *tree_find_from(const void *key, void *const *root, tree_order *compare)
{
	struct search search = { key, compare, NULL };

	tfind(&search, root, note_candidate);
	return (void *)search.found;
}
