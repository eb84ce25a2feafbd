/*
 * Preloaded, this holds a compilation open. Once the file $HOLD_PATH exists, the first source with
 * $HOLD_TEXT in it moves that file to $HELD_PATH, and waits until it is removed.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
				     const size_t *lengths, cl_int *errcode_ret)
{
	__typeof__(clCreateProgramWithSource) *create = dlsym(RTLD_NEXT, __func__);
	const char *held = getenv("HELD_PATH");

	if (strstr(strings[count - 1], getenv("HOLD_TEXT")) && !rename(getenv("HOLD_PATH"), held))
		while (access(held, F_OK) == 0)
			usleep(1000);
	return create(context, count, strings, lengths, errcode_ret);
}
