#include "runtime/compile/rehearsal.h"

#include <string.h>

#include "runtime/cpu/kernel.h"

static cl_int get_info(cl_command_queue queue, cl_uint query, size_t room, void *value,
		       size_t *size)
{
	return clGetCommandQueueInfo(((struct rehearsal *)queue)->real, query, room, value, size);
}

/* A driver's kernel was compiled with its program. */
static cl_int compile(cl_command_queue queue UNUSED, cl_kernel kernel, cl_uint axis_count,
		      const size_t *offset UNUSED, const size_t *items UNUSED,
		      const size_t *work_group, cl_uint awaited_count UNUSED,
		      const cl_event *awaited UNUSED, cl_event *event)
{
	size_t shape[] = { 1, 1, 1 };

	if (event)
		*event = NULL;
	if (opencl_functions_of(kernel) != &opencl_cpu_functions)
		return CL_SUCCESS;
	if (!work_group || axis_count > ARRAY_SIZE(shape))
		return CL_INVALID_VALUE;
	memcpy(shape, work_group, axis_count * sizeof *shape);
	return cpu_kernel_code(kernel, shape) ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

const cl_icd_dispatch opencl_rehearsal_functions = {
	.clEnqueueNDRangeKernel = compile,
	.clGetCommandQueueInfo = get_info,
};
