#include "runtime/opencl/front.h"

#include <string.h>

static const cl_icd_dispatch *route;

void opencl_route_through(const cl_icd_dispatch *functions)
{
	route = functions;
}

/* A table of ours lies within libcocl, whose two ends the linker gives these names. */
static bool is_ours(const cl_icd_dispatch *table)
{
	extern const char __ehdr_start[] __attribute__((visibility("hidden")));
	extern const char _end[] __attribute__((visibility("hidden")));

	return (uintptr_t)table >= (uintptr_t)__ehdr_start && (uintptr_t)table < (uintptr_t)_end;
}

const cl_icd_dispatch *opencl_functions_of(const void *object)
{
	const cl_icd_dispatch *own = ((const struct opencl_object *)object)->functions;

	return route && !is_ours(own) ? route : own;
}

cl_int opencl_give(struct opencl_answer answer, const void *data, size_t size)
{
	if (answer.value && answer.room < size)
		return CL_INVALID_VALUE;
	if (answer.value)
		memcpy(answer.value, data, size);
	if (answer.size)
		*answer.size = size;
	return CL_SUCCESS;
}

void *opencl_made(void *object, cl_int failure, cl_int *result)
{
	if (result)
		*result = object ? CL_SUCCESS : failure;
	return object;
}

#define CALL(name, object, parameters, arguments)                                               \
	cl_int name parameters                                                                  \
	{                                                                                       \
		return object ? opencl_functions_of(object)->name arguments : CL_INVALID_VALUE; \
	}
#define MAKE(type, name, object, parameters, arguments)             \
	type name parameters                                        \
	{                                                           \
		return opencl_functions_of(object)->name arguments; \
	}
#define OWN(type, name, parameters, arguments)
#include "api/opencl.def"
