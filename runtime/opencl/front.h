/*
 * libcocl's own definitions of OpenCL's functions. They are not exported and import nothing, so
 * no function of the program's can take their place. Each calls its like in the table that every
 * OpenCL object starts with (cl_khr_icd): a driver's, or one of ours.
 */
#ifndef COCL_RUNTIME_OPENCL_FRONT_H
#define COCL_RUNTIME_OPENCL_FRONT_H

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The start of an object that libcocl implements. */
struct opencl_object {
	const cl_icd_dispatch *functions;
	atomic_uint references;
};

/* Where an OpenCL function puts the answer to a query. */
struct opencl_answer {
	size_t room;
	void *value;
	size_t *size;
};

/* The functions of OBJECT's owner. */
const cl_icd_dispatch *opencl_functions_of(const void *object);

/* From now on, FUNCTIONS serve every driver's objects. */
void opencl_route_through(const cl_icd_dispatch *functions);

cl_int opencl_give(struct opencl_answer answer, const void *data, size_t size);
#define OPENCL_GIVE(answer, type, value) opencl_give(answer, &(type){ value }, sizeof(type))

/* Return OBJECT from a function that makes one, with FAILURE as the result if it is NULL. */
void *opencl_made(void *object, cl_int failure, cl_int *result);

static inline void opencl_retain(struct opencl_object *object)
{
	object->references++;
}

/* Whether that was the last reference. */
static inline bool opencl_release(struct opencl_object *object)
{
	return --object->references == 0;
}

#endif
