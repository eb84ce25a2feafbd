/* For a symbol that nothing provides, the definition that comes nearest, and why it does not do. */
#ifndef COCL_DIAGNOSE_NEAR_MISS_H
#define COCL_DIAGNOSE_NEAR_MISS_H

#include "diagnose/finding.h"
#include "diagnose/names.h"
#include "linking/binary.h"

/* Symbols past this many get no search. */
#define NEAR_MISS_LIMIT 512

struct near_miss {
	struct name wanted;
	const struct unit *needer;

	/* The best so far. */
	const struct unit *unit; /* NULL if there is none */
	struct name found;
	const struct symbol *symbol;
	enum kind kind;
	unsigned score;
	bool is_firm; /* more telling than a library elsewhere that has the very symbol */
};

struct near_misses {
	LIST_OF(struct near_miss *);
	struct map by_name;
	struct map by_keyword;
};

void near_misses_add(struct near_misses *misses, const char *name, const struct unit *needer);

/* Look through one file. A system's file counts for less than the user's own. */
void near_misses_search(struct near_misses *misses, struct binary *binary, bool is_system);

/* NULL unless something near was found. */
const struct near_miss *near_misses_get(const struct near_misses *misses, const char *name);

/* In explain-near-miss.c. Each returns the finding, or NULL if the symbol joined an earlier one. */
struct finding *explain_near_miss(struct findings *findings, const struct near_miss *miss);

/* What the form of a name says by itself. NAME is mangled or not. NEEDER may be NULL. */
struct finding *explain_by_form(struct findings *findings, const char *name, const char *needer);

#endif
