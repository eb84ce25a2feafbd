/* A kernel, as its launches see it. */
#ifndef COCL_RUNTIME_CPU_KERNEL_H
#define COCL_RUNTIME_CPU_KERNEL_H

#include "lib/list.h"
#include "runtime/cpu/program.h"

enum {
	CPU_ARGUMENT_LIMIT = 64
};

struct cpu_argument {
	size_t size;	     /* 0 until it is set */
	struct buffer value; /* empty if it was set to NULL */
};

struct _cl_kernel {
	struct opencl_object object;
	struct cpu_program *program;
	LIST(struct cpu_argument) arguments;
	char name[];
};

/* clEnqueueNDRangeKernel. The work-group's shape must be given, and an offset must not. */
cl_int cpu_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axis_count,
		  const size_t *offset, const size_t *items, const size_t *work_group,
		  cl_uint awaited_count, const cl_event *awaited, cl_event *event);

#endif
