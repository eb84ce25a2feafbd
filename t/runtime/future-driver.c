/* Preloaded, this makes the driver claim a release that libcocl does not know. */
#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
		       void *param_value, size_t *param_value_size_ret)
{
	__typeof__(clGetDeviceInfo) *get = dlsym(RTLD_NEXT, __func__);
	cl_int result =
		get(device, param_name, param_value_size, param_value, param_value_size_ret);

	if (result == CL_SUCCESS && param_name == CL_DRIVER_VERSION && param_value)
		snprintf(param_value, param_value_size, "99");
	return result;
}
