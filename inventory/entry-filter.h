/* Select entries by their architecture, their kind and their kernels. */
#ifndef COCL_INVENTORY_ENTRY_FILTER_H
#define COCL_INVENTORY_ENTRY_FILTER_H

#include "inventory/entry-symbols.h"

struct filter_words {
	LIST_OF(const char *);
};

/* An entry must match some word of each list that is not empty. The lists are on the heap. */
struct entry_filter {
	struct filter_words architectures;
	struct filter_words kinds;
	struct filter_words kernels; /* globs */
};

/* These cut up LIST at its commas. They return a word that is wrong, or NULL. */
const char *filter_add_architectures(struct entry_filter *filter, char *list);
const char *filter_add_kinds(struct entry_filter *filter, char *list);

bool filter_is_empty(const struct entry_filter *filter);
void filter_release(struct entry_filter *filter);

bool filter_accepts_symbol(const struct entry_filter *filter, const struct device_symbol *symbol);

/* Unselect what does not match. */
bool filter_apply(const struct entry_filter *filter, struct fatbin_input *input,
		  struct error *error);

#endif
