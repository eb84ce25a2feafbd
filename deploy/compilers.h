/*
 * Processes that compile kernels with libcocl. A driver compiles one kernel at a time in a process,
 * and may crash, so this process never loads one. Failures go to the reporter, but libcocl
 * prints its own.
 */
#ifndef COCL_DEPLOY_COMPILERS_H
#define COCL_DEPLOY_COMPILERS_H

#include "deploy/deploy.h"
#include "runtime/interop/precompile.h"

enum {
	DEVICE_NAME_SIZE = 256
};

struct compile_module {
	const char *path;
	const char *ptx;
	size_t ptx_size;
};

struct compile_job {
	const struct compile_module *module;
	uint32_t kernel;
	const char *name;
};

/* Name the device, if there is one and a cache for it. */
bool compilers_probe(const struct deploy_options *options, char device[DEVICE_NAME_SIZE]);

/* Do the jobs, on every processor, and count how many had each outcome. */
void compilers_run(const struct deploy_options *options, const struct compile_job *jobs,
		   size_t job_count, struct precompilation *result);

#endif
