/* Preloaded, this makes any OpenCL compiler use the C library's generator, as NVIDIA's does. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
				     const size_t *lengths, cl_int *errcode_ret)
{
	__typeof__(clCreateProgramWithSource) *create = dlsym(RTLD_NEXT, __func__);
	FILE *record = fopen(getenv("SEEDING_RECORD"), "a");

	srandom(count);
	fprintf(record, "the compiler drew %ld\n", random());
	fclose(record);
	return create(context, count, strings, lengths, errcode_ret);
}
