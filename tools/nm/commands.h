/* The jobs of cocl-nm. Each prints its own messages. */
#ifndef COCL_TOOLS_NM_COMMANDS_H
#define COCL_TOOLS_NM_COMMANDS_H

#include "symbols/select.h"
#include "tools/common/cli.h"

enum layout {
	LAYOUT_BSD,
	LAYOUT_JUST_SYMBOLS,
	LAYOUT_POSIX,
	LAYOUT_SYSV,
};

struct nm_options {
	char *const *paths;
	size_t path_count;
	bool json;

	/* For a listing. */
	struct selection_rules rules;
	enum layout layout;
	unsigned radix;
	unsigned demangle_flags;
	const char *architecture; /* of a universal file; "all"; or NULL for llvm-nm's choice */
	const char *ifunc_letters;
	bool demangle;
	bool dynamic;
	bool quiet;
	bool with_file_names;
	bool with_index;
	bool with_sizes;
	bool without_versions;

	/* For --who. */
	const char *wanted;

	/* For --audit. */
	const char **library_folders;
	size_t library_folder_count;
	bool dot;
};

/* Returns nm's status: the number of files that could not be listed. */
int nm_list(const struct nm_options *options);

enum exit_status nm_who(const struct nm_options *options);
enum exit_status nm_audit(const struct nm_options *options);

#endif
