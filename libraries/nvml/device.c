/* What a device has and does. Of its users, we know only this process. */
#include <limits.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "libraries/nvml/session.h"

enum {
	CLOCK_OF_MULTIPROCESSORS = 1, /* after that of graphics */
	CLOCK_COUNT = 4,
	COMPUTE_MODE_SHARED = 0,
	FABRIC_INFO_BYTES = 36, /* in its second version; the third has a word more */
};

enum architecture {
	KEPLER = 2,
	MAXWELL,
	PASCAL,
	VOLTA,
	TURING,
	AMPERE,
	ADA,
	HOPPER,
	BLACKWELL,
};

struct memory_info {
	uint64_t total, free, used;
};

struct memory_info_v2 {
	uint32_t version;
	uint64_t total, reserved, free, used;
};

/* The first revision ends before the instances. */
struct process_info {
	uint32_t process;
	uint64_t used_bytes;
	uint32_t gpu_instance, compute_instance;
};

EXPORT(int, nvmlDeviceGetCudaComputeCapability,
       (const struct census_device *device, int *major, int *minor))
{
	NVML_TRY(session_check_device(device));
	NVML_TRY(NVML_STORE(major, device->capability_major));
	return NVML_STORE(minor, device->capability_minor);
}

EXPORT(int, nvmlDeviceGetArchitecture, (const struct census_device *device, unsigned int *result))
{
	static const int first_capabilities[] = {
		[KEPLER] = 30, [MAXWELL] = 50, [PASCAL] = 60, [VOLTA] = 70,	 [TURING] = 75,
		[AMPERE] = 80, [ADA] = 89,     [HOPPER] = 90, [BLACKWELL] = 100,
	};
	unsigned int architecture = UINT_MAX;

	NVML_TRY(session_check_device(device));
	for (unsigned int i = KEPLER; i <= BLACKWELL; i++)
		if (10 * device->capability_major + device->capability_minor >=
		    first_capabilities[i])
			architecture = i;
	return NVML_STORE(result, architecture);
}

EXPORT(int, nvmlDeviceGetMemoryInfo, (const struct census_device *device, struct memory_info *info))
{
	uint64_t used;

	NVML_TRY(session_check_device(device));
	coclUsesDevice(device, &used);
	used = MIN(used, device->memory_bytes);
	return NVML_STORE(info, ((struct memory_info){ device->memory_bytes,
						       device->memory_bytes - used, used }));
}

EXPORT(int, nvmlDeviceGetMemoryInfo_v2,
       (const struct census_device *device, struct memory_info_v2 *result))
{
	struct memory_info info;

	NVML_TRY(nvmlDeviceGetMemoryInfo(device, &info));
	if (result && result->version != NVML_STRUCT_VERSION(sizeof *result, 2))
		return NVML_ARGUMENT_VERSION_MISMATCH;
	return NVML_STORE(result, ((struct memory_info_v2){ result->version, info.total, 0,
							    info.free, info.used }));
}

static enum nvml_status list_processes(const struct census_device *device, unsigned int *count,
				       void *list, size_t item_size)
{
	struct process_info info = { getpid(), 0, UINT32_MAX, UINT32_MAX };

	NVML_TRY(session_check_device(device));
	if (!count)
		return NVML_INVALID_ARGUMENT;

	unsigned int room = *count;

	*count = coclUsesDevice(device, &info.used_bytes);
	if (!*count)
		return NVML_SUCCESS;
	if (!room)
		return NVML_INSUFFICIENT_SIZE;
	if (!list)
		return NVML_INVALID_ARGUMENT;
	memcpy(list, &info, item_size);
	return NVML_SUCCESS;
}

#define PROCESS_LIST(name, item_size)                                                            \
	EXPORT(int, name, (const struct census_device *device, unsigned int *count, void *list)) \
	{                                                                                        \
		return list_processes(device, count, list, item_size);                           \
	}

PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses, offsetof(struct process_info, gpu_instance))
PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v2, sizeof(struct process_info))
PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v3, sizeof(struct process_info))

EXPORT(int, nvmlDeviceGetMaxClockInfo,
       (const struct census_device *device, unsigned int clock, unsigned int *megahertz))
{
	NVML_TRY(session_check_device(device));
	if (clock >= CLOCK_COUNT)
		return NVML_INVALID_ARGUMENT;
	if (clock > CLOCK_OF_MULTIPROCESSORS || !device->clock_megahertz)
		return NVML_NOT_SUPPORTED;
	return NVML_STORE(megahertz, device->clock_megahertz);
}

EXPORT(int, nvmlDeviceGetComputeMode, (const struct census_device *device, unsigned int *mode))
{
	NVML_TRY(session_check_device(device));
	return NVML_STORE(mode, COMPUTE_MODE_SHARED);
}

EXPORT(int, nvmlDeviceIsMigDeviceHandle, (const struct census_device *device, unsigned int *answer))
{
	NVML_TRY(session_check_device(device));
	return NVML_STORE(answer, false);
}

/* No processor is known to be nearer to the device than another. */
EXPORT(int, nvmlDeviceGetCpuAffinity,
       (const struct census_device *device, unsigned int word_count, uint64_t *set))
{
	const size_t word_bits = sizeof *set * CHAR_BIT;
	size_t processors = MIN((size_t)get_nprocs_conf(), word_count * word_bits);

	NVML_TRY(session_check_device(device));
	if (!set || !word_count)
		return NVML_INVALID_ARGUMENT;
	memset(set, 0, word_count * sizeof *set);
	for (size_t i = 0; i < processors; i++)
		set[i / word_bits] |= UINT64_C(1) << i % word_bits;
	return NVML_SUCCESS;
}

/* Zeros say that the device is in no fabric of NVLinks. */
EXPORT(int, nvmlDeviceGetGpuFabricInfoV, (const struct census_device *device, uint32_t *info))
{
	NVML_TRY(session_check_device(device));
	if (!info)
		return NVML_INVALID_ARGUMENT;

	bool is_third = *info == NVML_STRUCT_VERSION(FABRIC_INFO_BYTES + sizeof *info, 3);

	if (!is_third && *info != NVML_STRUCT_VERSION(FABRIC_INFO_BYTES, 2))
		return NVML_ARGUMENT_VERSION_MISMATCH;
	memset(info + 1, 0, FABRIC_INFO_BYTES - (is_third ? 0 : sizeof *info));
	return NVML_SUCCESS;
}
