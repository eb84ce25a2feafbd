/* The driver API's arrays. */
#ifndef COCL_RUNTIME_DRIVER_ARRAY_H
#define COCL_RUNTIME_DRIVER_ARRAY_H

#include "runtime/driver/copy.h"

/* Queue a copy that has an array on at least one side. */
cudaError_t array_copy(const struct box_copy *copy, cudaStream_t stream);

#endif
