#include "runtime/device/visible-devices.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	UUID_PREFIX_LENGTH = 4,
	UUID_DIGITS = 2 * DEVICE_UUID_BYTES,
};

static bool has_uuid_prefix(const char *entry)
{
	return !strncmp(entry, "GPU-", UUID_PREFIX_LENGTH) ||
	       !strncmp(entry, "MIG-", UUID_PREFIX_LENGTH);
}

/* Dashes may be anywhere, and what follows a whole UUID is ignored. */
static bool starts_uuid(const char *text, const uint8_t *uuid)
{
	size_t digits = 0;

	for (; *text && *text != ',' && digits < UUID_DIGITS; text++) {
		uint8_t digit = uuid[digits / 2] >> (digits % 2 ? 0 : 4) & 0xf;

		if (*text == '-')
			continue;
		if (tolower((unsigned char)*text) != "0123456789abcdef"[digit])
			return false;
		digits++;
	}
	return digits > 0;
}

/* NULL unless just one device fits. */
static struct device *find_by_uuid(const struct device_list *list, const char *entry)
{
	struct device *found = NULL;

	for (size_t i = 0; has_uuid_prefix(entry) && i < list->count; i++) {
		if (!starts_uuid(entry + UUID_PREFIX_LENGTH, list->devices[i]->uuid))
			continue;
		if (found)
			return NULL;
		found = list->devices[i];
	}
	return found;
}

/* What follows the number is ignored. */
static struct device *find_by_index(const struct device_list *list, const char *entry)
{
	char *end;
	uint32_t index = strtoul(entry, &end, 10);

	return end != entry && index < list->count ? list->devices[index] : NULL;
}

static bool is_listed(const struct device_list *list, const struct device *device)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->devices[i] == device)
			return true;
	return false;
}

/* The first entry decides whether all are UUIDs or indices. One that names no device is the end. */
bool visible_devices_keep(struct device_list *list, const char *text)
{
	const struct device_list offered = *list;
	bool has_uuids = has_uuid_prefix(text);

	list->count = 0;
	for (const char *entry = text;; entry++) {
		struct device *device =
			has_uuids ? find_by_uuid(&offered, entry) : find_by_index(&offered, entry);

		if (!device)
			return true;
		if (is_listed(list, device))
			return false;
		list->devices[list->count++] = device;
		entry = strchr(entry, ',');
		if (!entry)
			return true;
	}
}
