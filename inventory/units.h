/* The CUDA symbols of files, and of the members of archives. */
#ifndef COCL_INVENTORY_UNITS_H
#define COCL_INVENTORY_UNITS_H

#include "api/table.h"
#include "inventory/reporter.h"
#include "lib/list.h"
#include "lib/scope.h"

struct unit_function {
	const char *name;
	const struct api_function *api; /* NULL if cocl has nothing in its place */
	enum api_support support;
	bool is_static; /* it is of a static cudart, and not imported */
};

/* Such as "sm_90a", from the oldest. */
struct unit_targets {
	LIST_OF(const char *);
};

struct unit_symbol {
	const char *name;
	const char *demangled; /* for a stub, the name of its kernel */
	struct unit_targets ptx;
	struct unit_targets cubin;
};

struct unit_symbols {
	LIST_OF(struct unit_symbol);
};

/* A file, or one member of an archive. Each list is in order of name. */
struct unit {
	const char *path;
	const char *member; /* or NULL */
	LIST(struct unit_function) functions;
	struct unit_symbols kernels;
	struct unit_symbols variables;
	struct unit_symbols stubs; /* host stubs that launch a kernel which the unit lacks */
};

/* Zero it first. All but the paths lies in the scope's arena, which the caller releases. */
struct units {
	LIST_OF(struct unit);
	bool is_incomplete; /* a part of a file could not be read, and that was reported */
	struct scope scope;
};

/* Members with no CUDA are left out. */
bool units_add_file(struct units *units, const char *path, const struct reporter *reporter,
		    struct error *error);

static inline bool unit_is_empty(const struct unit *unit)
{
	return !unit->functions.count && !unit->kernels.count && !unit->variables.count &&
	       !unit->stubs.count;
}

#endif
