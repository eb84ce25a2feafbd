/* Preloaded, this makes the driver claim a release that libcocl does not know. */
#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value,
		       size_t *size)
{
	__typeof__(clGetDeviceInfo) *get = dlsym(RTLD_NEXT, __func__);
	cl_int result = get(device, query, room, value, size);

	if (result == CL_SUCCESS && query == CL_DRIVER_VERSION && value)
		snprintf(value, room, "99");
	return result;
}
