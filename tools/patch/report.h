/* The jobs of cocl-patch that take more than one file. Each prints its own messages. */
#ifndef COCL_TOOLS_PATCH_REPORT_H
#define COCL_TOOLS_PATCH_REPORT_H

#include "rewrite/rewrite.h"
#include "tools/common/cli.h"

enum exit_status check_input(const char *input, const struct rewrite_options *options, bool json);

/* Do all of a patch but the writing and the warnings. A patched file is taken as its original. */
bool rehearse_patch(const char *path, const char *search_path,
		    void (*observer)(const struct survey *survey, const char *path, void *context),
		    void *context, struct error *refusal);

/* The text form of check_input's report. */
void check_print(const json_t *report);

enum exit_status patch_folder(const char *input, const char *output,
			      const struct rewrite_options *options);
enum exit_status undo_folder(const char *input, const char *output,
			     const struct rewrite_options *options);

/* The options' search path is where libcocl is taken from. */
enum exit_status make_bundle(const char *input, const char *output,
			     const struct rewrite_options *options);

/* DEVICE is from compilers_probe. ONLY_PATCHED leaves out the other files of a folder. */
enum exit_status precompile_input(const char *input, bool only_patched, const char *search_path,
				  const char *device);

#endif
