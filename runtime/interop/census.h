/* What libcocl offers to the stand-in for NVML: its devices, without starting CUDA. */
#ifndef COCL_RUNTIME_INTEROP_CENSUS_H
#define COCL_RUNTIME_INTEROP_CENSUS_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/opencl/description.h"

enum {
	CENSUS_LIMIT = 16
};

struct census_device {
	char name[256];
	uint8_t uuid[DEVICE_UUID_BYTES];
	struct pci_address pci;
	uint64_t memory_bytes;
	uint32_t clock_megahertz; /* or 0 */
	int capability_major;
	int capability_minor;
};

/* The devices that a program sees if CUDA_VISIBLE_DEVICES is not set, in its order. */
struct census {
	uint32_t count;
	struct census_device devices[CENSUS_LIMIT];
};

/*
 * Another process looks, so this one may still fork, or set that variable. It is LIBRARY, whose
 * entry point must call coclGiveCensus. This prints nothing. One thread at a time.
 */
void coclTakeCensus(const char *library, struct census *census);
_Noreturn void coclGiveCensus(void);

/* Whether this process has a context on the device, and if so how much it has allocated there. */
bool coclUsesDevice(const struct census_device *device, uint64_t *bytes);

/* As cuDriverGetVersion would give it to the code at CALLER. */
int coclDriverVersion(const void *caller);

#endif
