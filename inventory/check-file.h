/* The step of check_input that looks at one file. Several threads may each take one. */
#ifndef COCL_INVENTORY_CHECK_FILE_H
#define COCL_INVENTORY_CHECK_FILE_H

#include <pthread.h>

#include "inventory/check.h"
#include "rewrite/triage.h"

struct check_setting {
	const struct check_options *options;
	struct map names_in_folder; /* of the input's files, without their folders */
	pthread_mutex_t mutex;	    /* guards the arena */
	struct arena *arena;
};

struct file_check {
	struct check_setting *setting;
	enum file_role role;
	struct needs needs; /* of the program that led to it */
	bool is_surveyed;
	bool imports_dlopen;
	bool has_cuda; /* that patching would redirect */
	struct checked_file
		file; /* give it its path; with OUTLOOK_NO_CUDA it is not to be listed */
};

/* Rehearse the patch. Returns false if the file could not even be surveyed. */
bool check_binary(struct file_check *job, struct error *refusal);

/* For a script that loads that library. */
void check_script(struct file_check *job, const struct api_library *library);

#endif
