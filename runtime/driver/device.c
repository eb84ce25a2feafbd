/* What a device is. A CUdevice is its ordinal. */
#include "runtime/device/device.h"

#include <stdio.h>
#include <string.h>

#include "runtime/driver/call.h"

enum {
	ATTRIBUTE_MAJOR = 75,
	ATTRIBUTE_MINOR = 76,
	OLD_PROPERTY_COUNT = 14,
	UUID_BYTES = 16,
};

/* A cudaDeviceProp, of which we read the start. */
struct properties {
	char name[256];
	uint8_t uuid[UUID_BYTES];
	uint64_t rest[128];
};

static cudaError_t get_device(int *result, int ordinal)
{
	const struct device *device;

	TRY(device_get(ordinal, &device));
	return STORE(result, ordinal);
}

static cudaError_t get_name(char *name, int size, int ordinal)
{
	struct properties properties;

	TRY(cudaGetDeviceProperties(&properties, ordinal));
	if (!name || size <= 0)
		return cudaErrorInvalidValue;
	snprintf(name, size, "%s", properties.name);
	return cudaSuccess;
}

static cudaError_t get_uuid(void *uuid, int ordinal)
{
	struct properties properties;

	TRY(cudaGetDeviceProperties(&properties, ordinal));
	if (!uuid)
		return cudaErrorInvalidValue;
	memcpy(uuid, properties.uuid, UUID_BYTES);
	return cudaSuccess;
}

static cudaError_t get_memory(size_t *bytes, int ordinal)
{
	const struct device *device;

	TRY(device_get(ordinal, &device));
	return STORE(bytes, device->memory_bytes);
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

DRIVER_FUNCTION(cuDeviceGet, NEEDS_INIT, (int *device, int ordinal), get_device(device, ordinal))

DRIVER_FUNCTION(cuDeviceGetName, NEEDS_INIT, (char *name, int size, int ordinal),
		get_name(name, size, ordinal))

DRIVER_REVISIONS(cuDeviceGetUuid, NEEDS_INIT, (void *uuid, int ordinal), get_uuid(uuid, ordinal))

DRIVER_FUNCTION(cuDeviceTotalMem_v2, NEEDS_INIT, (size_t * bytes, int ordinal),
		get_memory(bytes, ordinal))

DRIVER_FUNCTION(cuDeviceComputeCapability, NEEDS_INIT, (int *major, int *minor, int ordinal),
		get_capability(major, minor, ordinal))

DRIVER_FUNCTION(cuDeviceGetProperties, NEEDS_INIT, (int *properties, int ordinal),
		get_old_properties(properties, ordinal))

DRIVER_FUNCTION(cuCtxResetPersistingL2Cache, NEEDS_INIT, (void), cudaCtxResetPersistingL2Cache())

DRIVER_FUNCTION(cuProfilerStart, NEEDS_INIT, (void), cudaProfilerStart())

DRIVER_FUNCTION(cuProfilerStop, NEEDS_INIT, (void), cudaProfilerStop())
