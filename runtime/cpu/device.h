/*
 * As much of OpenCL as libcocl and its libraries use, for a CPU whose kernels PoCL compiles in
 * another process. The threads are ours, so the program's signals, floating-point traps and exit
 * do not concern them, and a kernel's bad address is an error rather than a crash.
 *
 * Queues are in order. Each context has one device. Any thread may call.
 */
#ifndef COCL_RUNTIME_CPU_DEVICE_H
#define COCL_RUNTIME_CPU_DEVICE_H

#include "lib/reader.h"
#include "runtime/cpu/objects.h"
#include "runtime/opencl/drivers.h"

/* A device that gives those answers to queries: see message.h. False if memory runs out. */
bool cpu_device_create(struct reader answers, struct driver_device *device);

/* Each context needs one. A fault stops its kernels, and skips later ones until it recovers. */
void cpu_context_on_fault(cl_context context, cpu_fault_handler *handler, void *data);
void cpu_context_recover(cl_context context);

#endif
