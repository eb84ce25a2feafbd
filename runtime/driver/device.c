/* What a device is. A CUdevice is its ordinal. */
#include "runtime/device/device.h"

#include <stdio.h>
#include <string.h>

#include "runtime/driver/call.h"

enum {
	ATTRIBUTE_MAJOR = 75,
	ATTRIBUTE_MINOR = 76,
	OLD_PROPERTY_COUNT = 14,
};

static cudaError_t get_name(char *name, int size, const struct device *device)
{
	if (!name || size <= 0)
		return cudaErrorInvalidValue;
	snprintf(name, size, "%s", device->name);
	return cudaSuccess;
}

static cudaError_t get_uuid(void *uuid, const struct device *device)
{
	if (!uuid)
		return cudaErrorInvalidValue;
	memcpy(uuid, device->uuid, sizeof device->uuid);
	return cudaSuccess;
}

static cudaError_t get_capability(int *major, int *minor, int ordinal)
{
	TRY(cudaDeviceGetAttribute(major, ATTRIBUTE_MAJOR, ordinal));
	return cudaDeviceGetAttribute(minor, ATTRIBUTE_MINOR, ordinal);
}

/* A CUdevprop is the first attributes, in their order. */
static cudaError_t get_old_properties(int *properties, int ordinal)
{
	if (!properties)
		return cudaErrorInvalidValue;
	for (int i = 0; i < OLD_PROPERTY_COUNT; i++)
		TRY(cudaDeviceGetAttribute(&properties[i], i + 1, ordinal));
	return cudaSuccess;
}

DRIVER_FUNCTION(cuDeviceGet, NEEDS_INIT, (int *device, int ordinal),
		device_check(ordinal) ?: STORE(device, ordinal))

DRIVER_FUNCTION(cuDeviceGetName, NEEDS_INIT, (char *name, int size, int ordinal),
		WITH_DEVICE(ordinal, get_name(name, size, device)))

DRIVER_REVISIONS(cuDeviceGetUuid, NEEDS_INIT, (void *uuid, int ordinal),
		 WITH_DEVICE(ordinal, get_uuid(uuid, device)))

DRIVER_FUNCTION(cuDeviceTotalMem_v2, NEEDS_INIT, (size_t * bytes, int ordinal),
		WITH_DEVICE(ordinal, STORE(bytes, device->memory_bytes)))

DRIVER_FUNCTION(cuDeviceComputeCapability, NEEDS_INIT, (int *major, int *minor, int ordinal),
		get_capability(major, minor, ordinal))

DRIVER_FUNCTION(cuDeviceGetProperties, NEEDS_INIT, (int *properties, int ordinal),
		get_old_properties(properties, ordinal))

DRIVER_FUNCTION(cuCtxResetPersistingL2Cache, NEEDS_INIT, (void), cudaCtxResetPersistingL2Cache())

DRIVER_FUNCTION(cuProfilerStart, NEEDS_INIT, (void), cudaProfilerStart())

DRIVER_FUNCTION(cuProfilerStop, NEEDS_INIT, (void), cudaProfilerStop())
