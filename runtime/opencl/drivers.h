/*
 * The installed OpenCL drivers. The system's loader would put all of them in the program, with
 * their compilers, so libcocl reads the same list and loads each only where it is needed.
 */
#ifndef COCL_RUNTIME_OPENCL_DRIVERS_H
#define COCL_RUNTIME_OPENCL_DRIVERS_H

#include <CL/cl.h>

#include "lib/buffer.h"
#include "lib/error.h"

/* Stands for all drivers, as reached through the system's loader and any preloaded library. */
#define DRIVER_LOADER "libOpenCL.so.1"

enum {
	DRIVER_DEVICE_LIMIT = 64
};

struct driver_device {
	cl_platform_id platform;
	cl_device_id id;
};

/*
 * Add the name of each driver's library, with its zero byte, to NAMES. Returns whether a library
 * in LD_PRELOAD defines OpenCL functions, as Oclgrind's does. If so, or if the list would be empty,
 * it is DRIVER_LOADER alone.
 */
bool drivers_list(struct buffer *names);

/*
 * Load a driver, for good, and count its devices. Their order is the same in every process. ERROR
 * is set only if its library does not load.
 */
size_t driver_load(const char *name, struct driver_device devices[DRIVER_DEVICE_LIMIT],
		   struct error *error);

#endif
