/* What the trees of search.h lack. */
#ifndef COCL_RUNTIME_BASE_TREE_H
#define COCL_RUNTIME_BASE_TREE_H

#include <search.h>
#include <stdint.h>

typedef int tree_order(const void *left, const void *right);

/* The first item that does not come before KEY, or NULL. KEY is COMPARE's left argument. */
void *tree_find_from(const void *key, void *const *root, tree_order *compare);

static inline int tree_compare_numbers(uint64_t left, uint64_t right)
{
	return (left > right) - (left < right);
}

#endif
