/* Ask OpenCL what devices there are. */
#ifndef COCL_RUNTIME_DEVICE_DEVICE_SCAN_H
#define COCL_RUNTIME_DEVICE_DEVICE_SCAN_H

#include "lib/error.h"
#include "runtime/device/device.h"

/* Describe up to LIMIT devices that can run our kernels, best first. Returns their number. FAILURE
 * is set if a driver does not start. */
size_t device_scan(struct device *devices, size_t limit, struct error *failure);

#endif
