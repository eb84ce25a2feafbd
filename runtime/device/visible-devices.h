/* CUDA_VISIBLE_DEVICES, read as NVIDIA's driver 580 reads it. */
#ifndef COCL_RUNTIME_DEVICE_VISIBLE_DEVICES_H
#define COCL_RUNTIME_DEVICE_VISIBLE_DEVICES_H

#include "runtime/device/device.h"

enum {
	SCAN_LIMIT = 64
};

struct device_list {
	struct device *devices[SCAN_LIMIT];
	size_t count;
};

/* Keep the devices that TEXT names, in its order. False if it names one twice. */
bool visible_devices_keep(struct device_list *list, const char *text);

#endif
