/* What kernels print, and their failed assertions: from the ring in device memory to stdio. */
#ifndef COCL_RUNTIME_SERVICES_MESSAGES_H
#define COCL_RUNTIME_SERVICES_MESSAGES_H

#include "runtime/device/context.h"
#include "translate/abi/services.h"

/* Print the finished messages, in order, and free their chunks. Needs the context's fault_lock. */
cudaError_t messages_print(struct context *context, const struct device_services *services);

#endif
