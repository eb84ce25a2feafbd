/* What the work of a stand-in is given: see interop/interop.h. */
#ifndef COCL_RUNTIME_LAUNCH_LIBRARY_QUEUE_H
#define COCL_RUNTIME_LAUNCH_LIBRARY_QUEUE_H

#include <CL/cl.h>
#include <stdbool.h>

/* A stream's queue, which is in order. */
struct cocl_queue {
	cl_context context;
	cl_device_id device;
	cl_command_queue commands;
	cl_command_queue
		rehearsal; /* during one: a queue that only compiles its kernels; else NULL */
	struct context *owner;
	int ordinal; /* CUDA's number for the device */
	bool is_cpu;
};

#endif
