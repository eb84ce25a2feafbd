/* Running the work-groups of a kernel. */
#ifndef COCL_RUNTIME_CPU_LAUNCH_H
#define COCL_RUNTIME_CPU_LAUNCH_H

#include "runtime/cpu/kernel.h"

/* clEnqueueNDRangeKernel. The work-group's shape must be given, and an offset must not. */
cl_int cpu_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axis_count,
		  const size_t *offset, const size_t *items, const size_t *work_group,
		  cl_uint awaited_count, const cl_event *awaited, cl_event *event);

#endif
