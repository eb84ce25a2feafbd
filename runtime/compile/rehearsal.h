/*
 * A queue that runs nothing: a kernel that it is given is only compiled. It is the one way to have
 * CLBlast build just the kernels that a call needs. It gives no events.
 */
#ifndef COCL_RUNTIME_COMPILE_REHEARSAL_H
#define COCL_RUNTIME_COMPILE_REHEARSAL_H

#include "runtime/opencl/front.h"

struct rehearsal {
	struct opencl_object object;
	cl_command_queue real; /* which answers queries */
};

extern const cl_icd_dispatch opencl_rehearsal_functions;

/* Such a queue, which lasts until the block ends. */
#define REHEARSAL_OF(queue) \
	((cl_command_queue) & (struct rehearsal){ { &opencl_rehearsal_functions, 1 }, queue })

#endif
