/*
 * As much of OpenCL as libcocl and its libraries use, for a CPU whose kernels PoCL compiles in
 * another process. The threads are ours, so the program's signals, floating-point traps and exit
 * do not concern them, and a kernel's bad address is an error rather than a crash.
 *
 * Queues are in order. Each context has one device. Any thread may call.
 */
#ifndef COCL_RUNTIME_CPU_CPU_H
#define COCL_RUNTIME_CPU_CPU_H

#include "lib/reader.h"
#include "runtime/compiler/compile.h"
#include "runtime/opencl/drivers.h"

/* A device that gives those answers to queries: see message.h. False if memory runs out. */
bool cpu_device_create(struct reader answers, struct driver_device *device);

/* Called by each of our threads that faults, with the kernel's title. */
typedef void cpu_fault_handler(void *data, const char *kernel, uint64_t address);

/* Each context needs one. A fault stops its kernels, and skips later ones until it recovers. */
void cpu_context_on_fault(cl_context context, cpu_fault_handler *handler, void *data);
void cpu_context_recover(cl_context context);

/* It copies the recipe's source and options. Without a TITLE, its kernels go by their names. */
struct cpu_program *cpu_program_create(const struct recipe *recipe, const char *title);
void cpu_program_release(struct cpu_program *program);

/* Compile and load the kernel NAME for a shape of work-group now, and not at its first launch. */
bool cpu_program_prepare(struct cpu_program *program, const char *name, const size_t *work_group,
			 struct compile_report *report);

cl_kernel cpu_kernel_create(struct cpu_program *program, const char *name, cl_int *result);

/* Its code for a shape of work-group, compiled if need be. NULL on a failure, which is reported. */
const struct cpu_code *cpu_kernel_code(cl_kernel kernel, const size_t *work_group);

#endif
