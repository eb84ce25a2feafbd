/*
 * Preloaded, this makes PoCL's device a GPU that promises no more than OpenCL requires, with the
 * OpenCL C version in PLAIN_GPU_LANGUAGE. It tells on stderr how kernels are built and launched.
 * PLAIN_GPU_VENDOR, PLAIN_GPU_THREADS and PLAIN_GPU_LOCAL_BYTES may give it those of a real one.
 * It really flushes subnormals, unless PLAIN_GPU_HAS_SUBNORMALS is set.
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
	QUERY_FENCE_CAPABILITIES = 0x1064
};

static cl_int answer_bits(void *value, cl_bitfield bits)
{
	memcpy(value, &bits, sizeof bits);
	return CL_SUCCESS;
}

static const char *setting_for(cl_device_info name)
{
	if (name == CL_DEVICE_VENDOR_ID)
		return getenv("PLAIN_GPU_VENDOR");
	if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
		return getenv("PLAIN_GPU_THREADS");
	return name == CL_DEVICE_LOCAL_MEM_SIZE ? getenv("PLAIN_GPU_LOCAL_BYTES") : NULL;
}

static bool has_subnormals(void)
{
	return getenv("PLAIN_GPU_HAS_SUBNORMALS");
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t size, void *value,
		       size_t *param_value_size_ret)
{
	if (!value)
		return REAL(clGetDeviceInfo)(device, param_name, size, value, param_value_size_ret);
	if (setting_for(param_name)) {
		cl_ulong number = strtoul(setting_for(param_name), NULL, 0);

		memcpy(value, &number, size < sizeof number ? size : sizeof number);
		return CL_SUCCESS;
	}
	switch (param_name) {
	case CL_DEVICE_TYPE:
		return answer_bits(value, CL_DEVICE_TYPE_GPU);
	case CL_DEVICE_SINGLE_FP_CONFIG:
		return answer_bits(value, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN |
						  (has_subnormals() ? CL_FP_DENORM : 0));
	case CL_DEVICE_DOUBLE_FP_CONFIG:
		if (getenv("PLAIN_GPU_LACKS_DOUBLES"))
			return answer_bits(value, 0);
		return REAL(clGetDeviceInfo)(device, param_name, size, value, param_value_size_ret);
	case CL_DEVICE_OPENCL_C_VERSION:
		snprintf(value, size, "OpenCL C %s", getenv("PLAIN_GPU_LANGUAGE"));
		return CL_SUCCESS;
	case QUERY_FENCE_CAPABILITIES:
		return CL_INVALID_VALUE;
	default:
		return REAL(clGetDeviceInfo)(device, param_name, size, value, param_value_size_ret);
	}
}

/* PoCL has no OpenCL C 2.0, so the program is built without the options that need it. */
cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
		      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
		      void *data)
{
	char kept[1024];
	char *language;

	fprintf(stderr, "options: %s\n", options ? options : "");
	snprintf(kept, sizeof kept, "%s %s", has_subnormals() ? "" : "-cl-denorms-are-zero",
		 options ? options : "");
	language = strstr(kept, "-cl-std");
	if (language)
		*language = '\0';
	return REAL(clBuildProgram)(program, num_devices, device_list, kept, notify, data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
			      const size_t *offset, const size_t *global, const size_t *local,
			      cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			      cl_event *event)
{
	fprintf(stderr, "work-group: %zu,%zu,%zu\n", local[0], local[1], local[2]);
	return REAL(clEnqueueNDRangeKernel)(queue, kernel, work_dim, offset, global, local,
					    num_events_in_wait_list, event_wait_list, event);
}
