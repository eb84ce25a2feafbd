/* A patched program that loads modules may start nvcc or ptxas to make them. */
#ifndef COCL_RUNTIME_DRIVER_CHILDREN_H
#define COCL_RUNTIME_DRIVER_CHILDREN_H

/* From now on, any ptxas among its descendants adds the PTX to its cubin. */
void children_watch_ptxas(void);

#endif
