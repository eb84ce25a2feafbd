/* The steps of units_add_file. They run in the scope, so no allocation from its arena fails. */
#ifndef COCL_INVENTORY_UNIT_READING_H
#define COCL_INVENTORY_UNIT_READING_H

#include <string.h>

#include "inventory/entry-symbols.h"
#include "inventory/units.h"
#include "lib/map.h"
#include "symbols/object.h"

struct unit_reading {
	struct units *units;
	struct arena *arena; /* the scope's */
	struct fatbin_input input;
	struct entry_symbols *symbols; /* one for each of the input's entries */

	/* The member in hand. */
	struct unit unit;
	const struct member *member;
	struct object object; /* its static symbol table; zeros if it is not ELF */
	struct map functions; /* by name: those that it has so far */
	size_t first_entry;
	size_t end_entry;
	struct arena scratch; /* for calls that hold something while they allocate */
};

static inline const char *unit_keep(struct unit_reading *reading, const char *text)
{
	return arena_copy(reading->arena, text, strlen(text));
}

/* For qsort, on items that start with their name. */
static inline int unit_compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void unit_read_functions(struct unit_reading *reading);

/* The kernels, the variables and the stubs. */
void unit_read_device_symbols(struct unit_reading *reading);

#endif
