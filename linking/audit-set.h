/* The files under audit, and their global symbols. Each step fails only when memory runs out. */
#ifndef COCL_LINKING_AUDIT_SET_H
#define COCL_LINKING_AUDIT_SET_H

#include <elf.h>
#include <libiberty/hashtab.h>

#include "linking/audit.h"
#include "symbols/list.h"

struct set_member {
	const struct member *member;
	size_t file; /* its index in the audit's files and inputs */
	struct object object;
};

/* A member that defines a symbol, or needs it. */
struct mention {
	struct mention *next;
	const struct set_member *member;
	bool is_strong; /* a second such definition is an error */
};

struct mentions {
	struct mention *first;
	struct mention *last;
};

struct set_symbol {
	const char *name;
	struct mentions definitions;
	struct mentions needs;
	struct undefined_symbol *undefined; /* NULL unless it stays so */
};

struct audit_set {
	struct audit *audit;
	struct set_member *members;  /* those that could be read, file by file */
	struct set_symbol **symbols; /* in the order that they were met */
	size_t symbol_count;
	htab_t by_name;
};

static inline bool set_member_is_shared(const struct set_member *member)
{
	return member->object.type == ET_DYN;
}

/* A linker takes all of an object, wherever it stands. */
static inline bool set_member_is_loose(const struct set_member *member)
{
	return !member->member->name && !set_member_is_shared(member);
}

/* Whether a link can bind a plain reference to it. */
static inline bool symbol_is_offered(const struct symbol *symbol)
{
	return symbol->place != PLACE_UNDEFINED && symbol->binding != STB_LOCAL &&
	       !symbol->is_debugging && (!symbol->version || symbol->is_default_version);
}

/* Enter the global symbols of the members. */
bool set_index_symbols(struct audit_set *set);
struct set_symbol *set_find(const struct audit_set *set, const char *name);

bool audit_find_duplicates(const struct audit_set *set);
bool audit_find_undefined(const struct audit_set *set);
bool audit_find_libraries(const struct audit_set *set, const struct audit_request *request);
bool audit_find_order(const struct audit_set *set);
bool audit_find_mixes(const struct audit_set *set);

#endif
