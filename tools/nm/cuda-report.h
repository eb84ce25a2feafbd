/* The module behind cocl-nm --cuda. Each part of the report is a JSON array, or NULL if memory ran
 * out. */
#ifndef COCL_TOOLS_NM_CUDA_REPORT_H
#define COCL_TOOLS_NM_CUDA_REPORT_H

#include "inventory/entry-symbols.h"
#include "symbols/object.h"

/* The module's one export. */
typedef enum exit_status cuda_report_function(char *const *paths, size_t count, bool json);
__attribute__((visibility("default"))) cuda_report_function cuda_report;

/* A file, or one member of an archive. */
struct unit {
	struct fatbin_input *input;
	const struct member *member;
	struct object object;		     /* its static symbol table; zeros if it is not ELF */
	const struct entry_symbols *symbols; /* one for each of the input's entries */
	size_t first_entry;
	size_t end_entry;
	struct arena arena;
};

/* Report the error, and mark the input incomplete. */
void unit_fail(struct unit *unit, const struct error *error);

json_t *unit_functions(struct unit *unit);
json_t *unit_device_symbols(struct unit *unit, enum device_symbol_kind kind);
json_t *unit_orphan_stubs(struct unit *unit, const json_t *kernels);

/* The values of an object, in the order of their keys. Releases the object. */
json_t *values_by_key(json_t *object);

#endif
