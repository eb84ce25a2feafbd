/* The OpenCL devices of this machine, and which of them a program sees. */
#ifndef COCL_RUNTIME_DEVICE_DEVICE_H
#define COCL_RUNTIME_DEVICE_DEVICE_H

#include <CL/cl.h>
#include <stdbool.h>

#include "api/cuda-types.h"
#include "runtime/workarounds/quirks.h"
#include "translate/launch.h"

/* The limits that we report and enforce: those of compute capability 8.0. */
enum {
	DEVICE_LIMIT = 16, /* visible at once */
	DEVICE_UUID_BYTES = 16,
	WARP_SIZE = 32,
	BLOCK_THREAD_LIMIT = 1024,
	BLOCK_DEPTH_LIMIT = 64,
	GRID_WIDTH_LIMIT = INT32_MAX,
	GRID_HEIGHT_LIMIT = 65535, /* and depth */
	SHARED_DEFAULT_LIMIT = 48 * 1024,
	SHARED_OPT_IN_LIMIT = 163 * 1024,
	PARAMETER_BYTE_LIMIT = 32764,
	MULTIPROCESSOR_BLOCK_LIMIT = 32,
	MULTIPROCESSOR_THREAD_LIMIT = 2048,
	MULTIPROCESSOR_SHARED_BYTES = 164 * 1024,
};

/* How a kernel orders its accesses as other work-groups see them. mem_fence need not. */
enum device_fence {
	FENCE_NONE,
	FENCE_NATIVE, /* by an instruction of the processor's own */
	FENCE_OPENCL_2,
	FENCE_OPENCL_3,
};

/* Nothing here changes once the device is found. */
struct device {
	cl_platform_id platform;
	cl_device_id id;
	const char *driver; /* see opencl/drivers.h */
	uint32_t index_in_driver;
	bool runs_on_our_threads; /* by cpu/, with the driver only in the compiler process */
	int ordinal;		  /* CUDA's number for it, or -1 if programs do not see it */
	int rank;  /* its place among all devices, best first: the number for COCL_DEVICE */
	int place; /* in the order in which the drivers offer them */
	uint8_t uuid[DEVICE_UUID_BYTES];
	char name[256];
	char platform_name[256];
	char version[256];
	char driver_version[256];
	cl_device_type type;
	uint32_t compute_units;
	uint32_t clock_megahertz;
	uint64_t memory_bytes;
	uint64_t allocation_limit;
	uint64_t cache_bytes;
	bool is_cpu;
	bool is_integrated;
	bool has_double;
	bool has_exact_division;
	bool has_subnormals; /* of single precision */
	enum device_fence fence;
	bool has_svm;
	bool has_fine_svm;
	struct quirks quirks;
	uint32_t ptx_capability; /* such as 90, if it takes inline PTX */
	struct launch_device launch;

	/* What we make of it. */
	bool uses_svm;
	bool shares_memory;  /* some memory can be used by the host and by kernels at once */
	bool reaches_pinned; /* failing that, kernels still reach what the driver has pinned */
};

/* Whether kernels can tell the time. */
static inline bool device_has_timer(const struct device *device)
{
	return device->quirks.takes_inline_ptx || device->launch.timer.scale;
}

/* The first call finds the devices. If there is none, it says why, and every call fails. */
cudaError_t device_count(int *count);
cudaError_t device_get(int ordinal, const struct device **device);

/* After either of those: all that were found, best first, even if programs do not see them. */
const struct device *device_list_all(size_t *count);

#endif
