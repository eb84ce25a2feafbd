/* The host's side of struct device_services. Faults that kernels raise become sticky errors. */
#ifndef COCL_RUNTIME_SERVICES_FAULT_H
#define COCL_RUNTIME_SERVICES_FAULT_H

#include "runtime/device/context.h"

/* Before launching a kernel with these kernel_flags, make the services that it uses. */
cudaError_t fault_prepare(struct context *context, uint32_t flags);

/* Whether the memory that LIMIT sizes has been made, so that it can no longer change. */
bool fault_has_fixed(struct context *context, enum cudaLimit limit);

/* With the context locked, note that the kernel NAME, which may raise a fault, is on its way. */
void fault_suspect(struct context *context, const char *name);

/* After any wait for the device: print what kernels printed, and give any sticky error. */
cudaError_t fault_check(struct context *context);

#endif
