/* A file's functions by address, with those of its static cudart marked. */
#ifndef COCL_REWRITE_ROUTINES_H
#define COCL_REWRITE_ROUTINES_H

#include "rewrite/tables.h"
#include "rewrite/x86.h"

enum routine_kind {
	ROUTINE_PROGRAM,
	ROUTINE_CUDART_INTERNAL,
	ROUTINE_CUDART_API,
};

struct routine {
	const char *name;
	uint64_t address;
	uint64_t size;
	enum routine_kind kind;
	bool used; /* an API function that something outside cudart refers to */
};

/* Sorted, and one to an address. */
struct routines {
	LIST_OF(struct routine);
};

/* Fill ROUTINES from the symbol table. It stays empty if the symbols show no static cudart. */
bool routines_from_symbols(struct routines *routines, const struct image *image,
			   struct error *error);

/* Whether there is nameless code beside an API function, as after strip -N. */
bool routines_have_gap(const struct routines *routines);

/* Fill it from the unwind table and the code. Only API functions have names. It never guesses. */
bool routines_from_code(struct routines *routines, const struct image *image,
			const struct tables *tables, struct error *error);

bool routine_is_named_like_api(const char *name);

/* Set `used`. The linker keeps every API function, so being present means nothing. */
void routines_mark_used(struct routines *routines, struct decoder *decoder);

#endif
