/* Where the devices come from: a driver that the program loads, or cpu/. */
#ifndef COCL_RUNTIME_DEVICE_DEVICE_SOURCES_H
#define COCL_RUNTIME_DEVICE_DEVICE_SOURCES_H

#include "lib/error.h"
#include "runtime/device/device.h"

/*
 * Fill in each device's handles and where it comes from, and no more. FAILURE is set if a driver
 * does not start. Call it once.
 */
size_t device_sources_find(struct device *devices, size_t limit, struct error *failure);

#endif
