/*
 * Keeping the program's threads and ours apart. The program's may have small stacks, and trap or
 * round floating-point operations as they please; ours must take none of its signals.
 */
#ifndef COCL_RUNTIME_WORKAROUNDS_SHELTER_H
#define COCL_RUNTIME_WORKAROUNDS_SHELTER_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Call FUNCTION with a large stack and the default floating-point environment. It stays on this
 * thread, which may hold the dynamic loader's lock.
 */
void shelter_call(void (*function)(void *argument), void *argument);

/* The same, for a call into a driver, which exit waits for. False if it is too late to make it. */
bool shelter_call_driver(void (*function)(void *argument), void *argument);

/* The same, for one that starts the driver's threads. They inherit a mask against signals. */
bool shelter_start_driver(void (*function)(void *argument), void *argument);

/* Start a detached thread that gets no signal but its own faults. STACK_BYTES may be 0. */
bool shelter_start_thread(void *(*function)(void *argument), void *argument, size_t stack_bytes);

#endif
