/* The kernels, functions and variables that entries define. */
#ifndef COCL_INVENTORY_ENTRY_SYMBOLS_H
#define COCL_INVENTORY_ENTRY_SYMBOLS_H

#include "inventory/entries.h"

enum device_symbol_kind {
	DEVICE_KERNEL,
	DEVICE_FUNCTION, /* given for cubins only */
	DEVICE_VARIABLE,
};

struct device_symbol {
	const char *name;
	enum device_symbol_kind kind;
	uint64_t size; /* 0 for a kernel in PTX */
};

struct entry_symbols {
	struct device_symbol *symbols;
	size_t count;
	bool known;	     /* not for LTO IR, nor after a failure */
	const char *problem; /* why they could not be read, or NULL */
	struct arena arena;
};

/*
 * Read the selected entries, on every processor. The result has an item for each of the input's
 * entries. Failures are reported, and mark the input incomplete. NULL if memory runs out.
 */
struct entry_symbols *device_symbols_read(struct fatbin_input *input);
void device_symbols_release(struct entry_symbols *all, const struct fatbin_input *input);

/* "kernel", "function" or "variable". */
const char *device_symbol_kind_name(enum device_symbol_kind kind);

#endif
