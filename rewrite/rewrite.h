/*
 * Patch a file, or undo that. The input is never changed, and the output is written whole or not
 * at all. Any number of threads may each work on a file.
 */
#ifndef COCL_REWRITE_REWRITE_H
#define COCL_REWRITE_REWRITE_H

#include "lib/error.h"

struct survey;

typedef void survey_observer(const struct survey *survey, const char *path, void *context);

struct rewrite_options {
	const char *search_path; /* folders, joined by colons, where the output looks for libcocl */
	const char *name;	 /* of the input in messages, or NULL for its path */
	bool strict;		 /* refuse a file that uses anything unsupported */
	void (*warn)(const struct error *warning);
	/* Look for every library in search_path first, even in a file with no CUDA. */
	bool self_contained;
	/* Patch even a file with no CUDA, since it leads to libraries that have some. */
	bool leads_to_cuda;
	/*
	 * If set, it is given the file's search path and each name that it needs, with their tag.
	 * It returns what the output is to have instead, or NULL.
	 */
	const char *(*move_path)(int64_t tag, const char *text, void *context);
	/* If set, it is shown each file or member once translated, before the verdict on it. */
	survey_observer *observe;
	void *context;
};

/* With a null OUTPUT, as for --check, all is done but the writing. */
bool rewrite_patch(const char *input, const char *output, const struct rewrite_options *options,
		   struct error *error);
bool rewrite_undo(const char *input, const char *output, const struct rewrite_options *options,
		  struct error *error);

/* Do all of a patch but the writing and the warnings. A patched file is taken as its original. */
bool rewrite_rehearse(const char *path, const char *search_path, survey_observer *observe,
		      void *context, struct error *refusal);

#endif
