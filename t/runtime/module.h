/* A module of small kernels for the tests of libcocl, which translates them from PTX. */
#ifndef COCL_T_RUNTIME_MODULE_H
#define COCL_T_RUNTIME_MODULE_H

#include "t/runtime/client.h"

/* A kernel's stub, and a variable's symbol, are only addresses. */
extern const char update[];
extern const char last_word[];
extern const char follow[];
extern const char stop[];
extern const char strange[];
extern const char bias[];

extern const struct dim3 one;

void **register_module(void);

/* *CELL = *CELL * FACTOR + bias, which starts as 1. */
cudaError_t launch_update(void *cell, uint32_t factor, cudaStream_t stream);
uint32_t read_cell(const void *cell);

/* The command line gives a pattern for the tests to run, then one for those to skip. */
void choose_tests(int count, char **arguments);

#endif
