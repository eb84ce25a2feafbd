/*
 * Make a file or a folder ready to run. Each job is for one thread of a process at a time, and
 * leaves no output if it returns false. Those that write a folder use deploy/staging.h.
 */
#ifndef COCL_DEPLOY_DEPLOY_H
#define COCL_DEPLOY_DEPLOY_H

#include "inventory/reporter.h"

struct deploy_options {
	const char *search_path; /* where our libraries are: see deploy/search-path.h */
	bool strict;		 /* refuse a file that uses anything unsupported */
	const struct reporter *reporter;
};

/* Patch one file, and warn of each library of its own that is left to patch. */
bool deploy_file(const char *input, const char *output, const struct deploy_options *options,
		 struct error *error);

/* What became of a file in a folder. All but the first are copied as they are. */
enum file_outcome {
	FILE_CHANGED,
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
