/* Buffers and shared virtual memory. */
#ifndef COCL_RUNTIME_CPU_MEMORY_H
#define COCL_RUNTIME_CPU_MEMORY_H

#include "runtime/cpu/objects.h"

/* BUFFER may be NULL. */
cl_mem cpu_buffer_retain(cl_mem buffer);
void cpu_buffer_release(cl_mem buffer);

/* Put this file's functions in the table. */
void cpu_add_memory_functions(cl_icd_dispatch *table);

#endif
