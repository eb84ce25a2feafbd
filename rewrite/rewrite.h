/*
 * Patch a file, or undo that. The input is never written to, and the output is written whole or not
 * at all. Any number of threads may each work on a file.
 */
#ifndef COCL_REWRITE_REWRITE_H
#define COCL_REWRITE_REWRITE_H

#include "lib/error.h"

struct output_file;
struct survey;

/* A file with more PTX than this, once decompressed, is large. */
#define LARGE_PTX_MIB 16

/* Which kernels are translated now. libcocl translates any other at its first launch. */
enum embedding {
	EMBED_UNLESS_LARGE,
	EMBED_ALL,
	EMBED_NONE,
};

typedef void survey_observer(const struct survey *survey, const char *path, void *context);

struct rewrite_options {
	const char *search_path; /* folders, joined by colons, where the output looks for libcocl */
	const char *name;	 /* of the input in messages, or NULL for its path */
	bool strict;		 /* refuse a file that uses anything unsupported */
	enum embedding embedding; /* `strict` makes it EMBED_ALL */
	void (*warn)(const struct error *warning);
	size_t warning_limit; /* for the file's findings, after which they are counted; or 0 */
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
	/* If set, it is told as each module's translation starts, by one thread at a time. */
	void (*progress)(size_t number, size_t count, void *context);
	/* If set, it takes the place of output_commit, and the output may be the input. */
	bool (*commit)(struct output_file *output, void *context, struct error *error);
	void *context;
};

/* With a null OUTPUT, as for --check, all is done but the writing. */
bool rewrite_patch(const char *input, const char *output, const struct rewrite_options *options,
		   struct error *error);
bool rewrite_undo(const char *input, const char *output, const struct rewrite_options *options,
		  struct error *error);

/* Do all of a patch but the writing and the warnings. A patched file is taken as its original. */
bool rewrite_rehearse(const char *path, const char *search_path, enum embedding embedding,
		      survey_observer *observe, void *context, struct error *refusal);

#endif
