/* A file's functions as its unwind table gives them, and what each refers to. It needs no symbols.
 */
#ifndef COCL_REWRITE_CODE_MAP_H
#define COCL_REWRITE_CODE_MAP_H

#include "rewrite/routines.h"
#include "rewrite/tables.h"
#include "rewrite/x86.h"

struct code_map {
	const struct image *image;
	struct decoder decoder;
	struct routines routines;     /* with null names at first */
	LIST(Elf64_Rela) relocations; /* sorted, with each pointer as the addend */
};

/* A file with no unwind table has no routines. Close the map whatever the result. */
bool code_map_open(struct code_map *map, const struct image *image, const struct tables *tables,
		   struct error *error);
void code_map_close(struct code_map *map);

/* The routine that starts at ADDRESS, or NULL. */
struct routine *code_map_routine(const struct code_map *map, uint64_t address);

/* The pointer that the loader leaves at ADDRESS, as an address of the file; or 0. */
uint64_t code_map_pointer(const struct code_map *map, uint64_t address);

enum reference_kind {
	REFERENCE_BRANCH,  /* a call, or a jump out of the routine */
	REFERENCE_ADDRESS, /* taken as it is, or loaded from a pointer */
	REFERENCE_NUMBER,
};

/* Set `routine`, zero the rest, and call code_map_next_reference until it returns false. */
struct reference {
	const struct routine *routine;
	uint64_t decoded; /* how many of its bytes */
	enum reference_kind kind;
	uint64_t target;
};

bool code_map_next_reference(struct code_map *map, struct reference *reference);

/* Where the routine's first call or jump out goes, or 0. */
uint64_t code_map_first_branch(struct code_map *map, const struct routine *routine);
bool code_map_refers_to(struct code_map *map, const struct routine *routine, uint64_t target);

typedef bool address_test(const struct code_map *map, uint64_t address, const void *context);

/* False if no reference of the routine can pass TEST. It is far quicker than decoding. */
bool code_map_may_refer(const struct code_map *map, const struct routine *routine,
			address_test *test, const void *context);

#endif
