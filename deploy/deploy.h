/*
 * Make a file or a folder ready to run. Each job is for one thread of a process at a time, and
 * leaves no output if it returns false. Those that write a folder use deploy/staging.h.
 */
#ifndef COCL_DEPLOY_DEPLOY_H
#define COCL_DEPLOY_DEPLOY_H

#include "inventory/needs.h"
#include "rewrite/rewrite.h"

struct deploy_options {
	const char *search_path; /* where our libraries are: see deploy/search-path.h */
	bool strict;		 /* refuse a file that uses anything unsupported */
	enum embedding embedding;
	const struct reporter *reporter;
};

/* What every job asks of a rewrite. */
struct rewrite_options deploy_rewrite_options(const struct deploy_options *options);

/* Report a rewrite's progress. The caller ends the report. */
void deploy_show_module(const struct reporter *reporter, const char *path, size_t number,
			size_t count);

/* Add to the refusal of a file with no CUDA, if a library that it needs has some. */
void deploy_point_to_library(struct needs_finder *finder, const char *input, struct error *refusal);

/* Patch one file, and warn of each library of its own that is left to patch. */
bool deploy_file(const char *input, const char *output, const struct deploy_options *options,
		 struct error *error);

/* What became of a file in a folder. All but the first stay as they are. */
enum file_outcome {
	FILE_CHANGED,
	FILE_DONE_BEFORE, /* only in place */
	FILE_REFUSED,
	FILE_NVIDIAS,
	FILE_OTHER,
	FILE_OUTCOME_COUNT
};

/* Copy a folder, with each CUDA file in it patched, or undone. Each refusal is reported. */
bool deploy_folder(const char *input, const char *output, const struct deploy_options *options,
		   size_t counts[FILE_OUTCOME_COUNT], struct error *error);
bool deploy_undo_folder(const char *input, const char *output, const struct deploy_options *options,
			size_t counts[FILE_OUTCOME_COUNT], struct error *error);

/*
 * Patch or undo a file, or each CUDA file in a folder, where it is. Each refusal in a folder is
 * reported. If this returns false, no file has changed.
 */
bool deploy_in_place(const char *input, bool undoes, const struct deploy_options *options,
		     size_t counts[FILE_OUTCOME_COUNT], struct error *error);

/* Make one flat folder, in which the program finds its libraries and ours through $ORIGIN. */
bool deploy_bundle(const char *input, const char *output, const struct deploy_options *options,
		   struct error *error);

struct precompilation {
	size_t compiled; /* kernels, as are the next two */
	size_t unsupported;
	size_t failed;
	bool missed_a_file;
};

/*
 * Compile into the cache the kernels of a program and its libraries, or of a folder. ONLY_PATCHED
 * leaves out a folder's other files.
 */
bool deploy_precompile(const char *input, bool only_patched, const struct deploy_options *options,
		       struct precompilation *result, struct error *error);

#endif
