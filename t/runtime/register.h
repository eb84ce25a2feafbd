/* Give PTX to libcocl as a CUDA program does when it starts. */
#ifndef COCL_T_RUNTIME_REGISTER_H
#define COCL_T_RUNTIME_REGISTER_H

#include "t/runtime/client.h"

/* A container that holds the text. Free it only once its module is unregistered. */
void *pack_ptx(const char *text, size_t size, uint32_t architecture);

/* Returns the module. */
void **register_container(const void *container);

#endif
