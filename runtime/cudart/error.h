/* What each call of the runtime API leaves behind: the last error, and that it was called. */
#ifndef COCL_RUNTIME_CUDART_ERROR_H
#define COCL_RUNTIME_CUDART_ERROR_H

#include <stdatomic.h>
#include <stdbool.h>

#include "api/cuda-types.h"

/* What the driver API must know of the runtime's use. */
struct api_thread {
	unsigned int driver_calls; /* in progress: their runtime calls leave no trace */
	bool has_called;
};

extern _Thread_local struct api_thread api_thread;
extern atomic_bool api_was_called; /* by any thread */

/* Trace the call, keep a failure as the thread's last error, and return STATUS. */
cudaError_t api_return(const char *name, cudaError_t status);
void api_forget_last_error(void);

/* A launch's STATUS, as the toolkit that built the kernel STUB would give it. */
cudaError_t api_kernel_status(const void *stub, cudaError_t status);

#endif
