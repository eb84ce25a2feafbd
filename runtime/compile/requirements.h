/* What a kernel needs beyond OpenCL 1.2, and what is done where a device lacks that. */
#ifndef COCL_RUNTIME_COMPILE_REQUIREMENTS_H
#define COCL_RUNTIME_COMPILE_REQUIREMENTS_H

#include "runtime/device/device.h"

/* Whether it orders its accesses as other blocks see them. */
bool requires_device_fence(const struct kernel_code *code);

/* What must be emulated for the kernel on DEVICE: of enum adaptation. */
uint32_t required_adaptations(const struct device *device, const struct kernel_code *code);

/* If DEVICE would not give CUDA's results for the kernel, this says why. */
bool requirements_are_met(const struct device *device, const char *name,
			  const struct kernel_code *code);

#endif
