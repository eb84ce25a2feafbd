/*
 * The end of CUDA in a process: at exit, and in a forked child, which has none of our threads or
 * the driver's. As in CUDA, exit handlers that were registered after the first call may still use
 * the device, and exit does not wait for a kernel that goes on running.
 */
#ifndef COCL_RUNTIME_WORKAROUNDS_SHUTDOWN_H
#define COCL_RUNTIME_WORKAROUNDS_SHUTDOWN_H

#include <stdatomic.h>
#include <stdbool.h>

/* Whether this is a child that was forked after CUDA had started. Its calls must touch nothing. */
extern atomic_bool shutdown_by_fork;

/* Call before CUDA starts, and again after loading a driver, whose exit handlers must follow ours.
 */
void shutdown_arrange(void);

/* What exit calls, once no thread is within a driver, and before any driver is torn down. */
void shutdown_set_drain(void (*drain)(void));

/* Have it count as begun in the exit handlers that are registered so far, whichever thread exits.
 */
void shutdown_announce_early(void);

/* Keep exit from tearing a driver down between these two. False if it may have already. */
bool shutdown_defer(void);
void shutdown_allow(void);

/* If so, release nothing: the process is ending, and other threads may still use it. */
bool shutdown_has_begun(void);

#endif
