/* Queues and events. */
#ifndef COCL_RUNTIME_CPU_QUEUE_H
#define COCL_RUNTIME_CPU_QUEUE_H

#include "runtime/cpu/objects.h"
#include "runtime/cpu/pool.h"

/* When a command may start, and who hears of its end. */
struct cpu_order {
	cl_uint awaited_count;
	const cl_event *awaited;
	cl_event *event;
	bool blocks;
};

/* Add a command, which destroys JOB whatever the result. With no job it is a marker. */
cl_int cpu_enqueue(cl_command_queue queue, struct cpu_job *job, struct cpu_order order);

/* Put this file's functions in the table. */
void cpu_add_queue_functions(cl_icd_dispatch *table);

#endif
