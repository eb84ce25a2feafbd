/* The objects that the files of this folder share. */
#ifndef COCL_RUNTIME_CPU_OBJECTS_H
#define COCL_RUNTIME_CPU_OBJECTS_H

#include "lib/macros.h"
#include "runtime/opencl/front.h"

/* The table of them all, which device.c fills before it makes the first. */
extern cl_icd_dispatch opencl_cpu_functions;

#define CPU_OBJECT                       \
	{                                \
		&opencl_cpu_functions, 1 \
	}

enum {
	/* That of OpenCL's largest type. */
	CPU_ALIGNMENT = 128
};

/* Called by each of our threads that faults, with the kernel's title. */
typedef void cpu_fault_handler(void *data, const char *kernel, uint64_t address);

/* It is never freed, since commands may outlast it. */
struct _cl_context {
	struct opencl_object object;
	cl_device_id device;
	uint32_t compute_units;
	uint64_t local_memory_bytes;
	atomic_bool has_faulted;
	cpu_fault_handler *on_fault;
	void *fault_data;
};

struct _cl_command_queue {
	struct opencl_object object;
	cl_context context;
	cl_event last; /* if it has not ended; under the lock in queue.c */
};

struct _cl_mem {
	struct opencl_object object;
	char *bytes;
	size_t size;
	bool owns_bytes;
};

#endif
