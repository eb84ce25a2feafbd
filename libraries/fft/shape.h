/* What a transform is built for: a batch of complex signals without gaps. */
#ifndef COCL_LIBRARIES_FFT_SHAPE_H
#define COCL_LIBRARIES_FFT_SHAPE_H

#include <stdbool.h>

#include "libraries/fft/layout.h"

struct transform_shape {
	int64_t lengths[AXIS_COUNT];
	int64_t batch_count;
	int64_t element_size; /* of a complex number */
};

static inline uint64_t shape_element_count(const struct transform_shape *shape)
{
	return shape->lengths[0] * shape->lengths[1] * shape->lengths[2] * shape->batch_count;
}

static inline bool shape_is_double(const struct transform_shape *shape)
{
	return shape->element_size == 2 * sizeof(double);
}

#endif
