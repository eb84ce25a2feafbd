/* The names and numbers of devices, and finding a device by each. */
#include <stdio.h>
#include <string.h>

#include "libraries/nvml/session.h"

enum {
	UUID_TEXT_BYTES = sizeof "GPU-01234567-0123-0123-0123-0123456789ab",
	UUID_AS_TEXT = 1,
	UUID_AS_BYTES = 2,
};

struct either_uuid {
	uint32_t version;
	uint32_t kind;
	char value[UUID_TEXT_BYTES];
};

/* Before its third revision, the function filled only what comes before bus_id. */
struct pci_info {
	char short_bus_id[16];
	uint32_t domain, bus, device;
	uint32_t device_id, subsystem_id;
	char bus_id[32];
};

struct extended_pci_info {
	uint32_t version;
	uint32_t domain, bus, device;
	uint32_t device_id, subsystem_id, base_class, subclass;
	char bus_id[32];
};

typedef bool device_test(const struct census_device *device, const void *key);

static void format_uuid(char text[UUID_TEXT_BYTES], const struct census_device *device)
{
	text = stpcpy(text, "GPU");
	for (size_t i = 0; i < sizeof device->uuid; i++) {
		bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;

		text += sprintf(text, "%s%02x", starts_group ? "-" : "", device->uuid[i]);
	}
}

static bool has_uuid_text(const struct census_device *device, const void *key)
{
	char text[UUID_TEXT_BYTES];

	format_uuid(text, device);
	return strncasecmp(text, key, sizeof text) == 0;
}

static bool has_uuid_bytes(const struct census_device *device, const void *key)
{
	return memcmp(device->uuid, key, sizeof device->uuid) == 0;
}

static bool has_address(const struct census_device *device, const void *key)
{
	return memcmp(&device->pci, key, sizeof device->pci) == 0;
}

static enum nvml_status find(device_test *test, const void *key,
			     const struct census_device **result)
{
	const struct census *census;

	NVML_TRY(session_census(&census));
	if (!key || !result)
		return NVML_INVALID_ARGUMENT;
	for (uint32_t i = 0; i < census->count; i++)
		if (test(&census->devices[i], key))
			return NVML_STORE(result, &census->devices[i]);
	return NVML_NOT_FOUND;
}

static enum nvml_status get_count(unsigned int *count)
{
	const struct census *census;

	NVML_TRY(session_census(&census));
	return NVML_STORE(count, census->count);
}

static enum nvml_status find_by_index(unsigned int index, const struct census_device **result)
{
	const struct census *census;

	NVML_TRY(session_census(&census));
	if (index >= census->count)
		return NVML_INVALID_ARGUMENT;
	return NVML_STORE(result, &census->devices[index]);
}

static enum nvml_status find_by_bus_id(const char *text, const struct census_device **result)
{
	struct pci_address address;

	return find(has_address, text && pci_address_read(&address, text) ? &address : NULL,
		    result);
}

static enum nvml_status get_pci_info(const struct census_device *device, void *result, size_t size)
{
	NVML_TRY(session_check_device(device));
	if (!result)
		return NVML_INVALID_ARGUMENT;

	const struct pci_address *pci = &device->pci;
	struct pci_info info = { .domain = pci->domain, .bus = pci->bus, .device = pci->device };

	snprintf(info.short_bus_id, sizeof info.short_bus_id, "%04X:%02X:%02X.0",
		 (uint16_t)pci->domain, (uint8_t)pci->bus, (uint8_t)pci->device);
	snprintf(info.bus_id, sizeof info.bus_id, "%08X:%02X:%02X.0", pci->domain, pci->bus,
		 pci->device);
	memcpy(result, &info, size);
	return NVML_SUCCESS;
}

EXPORT(int, nvmlDeviceGetCount, (unsigned int *count))
{
	return get_count(count);
}

EXPORT(int, nvmlDeviceGetCount_v2, (unsigned int *count))
{
	return get_count(count);
}

EXPORT(int, nvmlDeviceGetHandleByIndex, (unsigned int index, const struct census_device **result))
{
	return find_by_index(index, result);
}

EXPORT(int, nvmlDeviceGetHandleByIndex_v2,
       (unsigned int index, const struct census_device **result))
{
	return find_by_index(index, result);
}

EXPORT(int, nvmlDeviceGetHandleByPciBusId, (const char *text, const struct census_device **result))
{
	return find_by_bus_id(text, result);
}

EXPORT(int, nvmlDeviceGetHandleByPciBusId_v2,
       (const char *text, const struct census_device **result))
{
	return find_by_bus_id(text, result);
}

EXPORT(int, nvmlDeviceGetHandleByUUID, (const char *text, const struct census_device **result))
{
	return find(has_uuid_text, text, result);
}

EXPORT(int, nvmlDeviceGetHandleByUUIDV,
       (const struct either_uuid *uuid, const struct census_device **result))
{
	if (uuid && uuid->version != NVML_STRUCT_VERSION(sizeof *uuid, 1))
		return NVML_ARGUMENT_VERSION_MISMATCH;
	if (!uuid || (uuid->kind != UUID_AS_TEXT && uuid->kind != UUID_AS_BYTES))
		return NVML_INVALID_ARGUMENT;
	return find(uuid->kind == UUID_AS_TEXT ? has_uuid_text : has_uuid_bytes, uuid->value,
		    result);
}

EXPORT(int, nvmlDeviceGetIndex, (const struct census_device *device, unsigned int *index))
{
	const struct census *census;

	NVML_TRY(session_census(&census));
	NVML_TRY(session_check_device(device));
	return NVML_STORE(index, device - census->devices);
}

/* Programs give the room that NVIDIA's names need, and an OpenCL name may be longer. */
EXPORT(int, nvmlDeviceGetName, (const struct census_device *device, char *name, unsigned int size))
{
	const unsigned int usual_size = 64;
	char cut[sizeof device->name];

	NVML_TRY(session_check_device(device));
	snprintf(cut, MIN(MAX(size, usual_size), sizeof cut), "%s", device->name);
	return session_copy_text(name, size, cut);
}

EXPORT(int, nvmlDeviceGetUUID, (const struct census_device *device, char *uuid, unsigned int size))
{
	char text[UUID_TEXT_BYTES];

	NVML_TRY(session_check_device(device));
	format_uuid(text, device);
	return session_copy_text(uuid, size, text);
}

EXPORT(int, nvmlDeviceGetPciInfo, (const struct census_device *device, void *info))
{
	return get_pci_info(device, info, offsetof(struct pci_info, bus_id));
}

EXPORT(int, nvmlDeviceGetPciInfo_v2, (const struct census_device *device, void *info))
{
	return get_pci_info(device, info, offsetof(struct pci_info, bus_id));
}

EXPORT(int, nvmlDeviceGetPciInfo_v3, (const struct census_device *device, struct pci_info *info))
{
	return get_pci_info(device, info, sizeof *info);
}

EXPORT(int, nvmlDeviceGetPciInfoExt,
       (const struct census_device *device, struct extended_pci_info *result))
{
	struct pci_info info;

	NVML_TRY(get_pci_info(device, result ? &info : NULL, sizeof info));
	if (result->version != NVML_STRUCT_VERSION(sizeof *result, 1))
		return NVML_ARGUMENT_VERSION_MISMATCH;
	*result = (struct extended_pci_info){ .version = result->version,
					      .domain = info.domain,
					      .bus = info.bus,
					      .device = info.device };
	memcpy(result->bus_id, info.bus_id, sizeof info.bus_id);
	return NVML_SUCCESS;
}
