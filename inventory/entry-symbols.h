/* The kernels, functions and variables that entries define. */
#ifndef COCL_INVENTORY_ENTRY_SYMBOLS_H
#define COCL_INVENTORY_ENTRY_SYMBOLS_H

#include "inventory/entries.h"
#include "libfatbin/cubin.h"

/* In PTX, a kernel has no size and other functions are left out. */
struct entry_symbols {
	LIST_OF(struct device_symbol);
	bool known;	     /* not for LTO IR, nor after a failure */
	const char *problem; /* why they could not be read, or NULL */
	struct arena arena;
};

/*
 * Read the selected entries, on every processor. The result has an item for each of the input's
 * entries. An entry that fails is reported as a loss. NULL if none could be tried.
 */
struct entry_symbols *entry_symbols_read(struct fatbin_input *input, struct error *error);
void entry_symbols_release(struct entry_symbols *all, const struct fatbin_input *input);

#endif
