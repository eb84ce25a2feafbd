/*
 * What a driver does that OpenCL cannot be asked about. Only quirks.c knows drivers by name: all
 * other code asks for a behaviour.
 */
#ifndef COCL_RUNTIME_WORKAROUNDS_QUIRKS_H
#define COCL_RUNTIME_WORKAROUNDS_QUIRKS_H

#include <stdbool.h>

struct quirks {
#define QUIRK(name, meaning) bool name;
#include "runtime/workarounds/quirks.def"
};

/* Those of a device, from its CL_PLATFORM_NAME and CL_DRIVER_VERSION. */
struct quirks quirks_find(const char *platform, const char *version, bool is_cpu);

/* Whether the driver in the file LIBRARY, which is not yet loaded, may give machine code. */
bool quirks_may_give_machine_code(const char *library);

#endif
