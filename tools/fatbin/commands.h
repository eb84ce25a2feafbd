/* The jobs of cocl-fatbin. Each works on the selected entries, and prints its own messages. */
#ifndef COCL_TOOLS_FATBIN_COMMANDS_H
#define COCL_TOOLS_FATBIN_COMMANDS_H

#include "inventory/entry-symbols.h"

/* An entry must match some word of each list that is not empty. */
struct entry_filter {
	struct buffer architectures; /* of const char *, as are the others */
	struct buffer kinds;
	struct buffer kernels;
};

/* These cut up LIST, whose words are joined by commas. They return a word that is wrong, or NULL.
 */
const char *filter_add_architectures(struct entry_filter *filter, char *list);
const char *filter_add_kinds(struct entry_filter *filter, char *list);

void filter_add_kernel(struct entry_filter *filter, const char *pattern);
bool filter_is_empty(const struct entry_filter *filter);
void filter_release(struct entry_filter *filter);

bool filter_accepts_symbol(const struct entry_filter *filter, const struct device_symbol *symbol);

/* Unselect what does not match. Returns false if memory runs out. */
bool filter_apply(const struct entry_filter *filter, struct fatbin_input *input);

enum exit_status list_entries(const struct fatbin_input *input, bool json);
enum exit_status list_symbols(struct fatbin_input *input, const struct entry_filter *filter,
			      bool json);
enum exit_status list_sizes(const struct fatbin_input *input, bool json);

enum exit_status dump_ptx(const struct fatbin_input *input);
enum exit_status dump_opencl(const struct fatbin_input *input);
bool has_current_kernels(const struct fatbin_input *input);
enum exit_status dump_embedded_opencl(const struct fatbin_input *input);
enum exit_status extract_entries(const struct fatbin_input *input, const char *folder);

/* Say that no WANTED, such as "PTX", is there or is selected. Returns STATUS_FAILED. */
enum exit_status fail_for_lack_of(const struct fatbin_input *input, const char *wanted);

enum exit_status create_fatbin(char *const *paths, size_t count, const char *output);

#endif
