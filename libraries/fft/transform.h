/* Running one transform in a stream. */
#ifndef COCL_LIBRARIES_FFT_TRANSFORM_H
#define COCL_LIBRARIES_FFT_TRANSFORM_H

#include <stdbool.h>

#include "api/cuda-types.h"
#include "libraries/fft/layout.h"

struct transform {
	struct signal input;
	struct signal output;
	bool is_double;
};

cudaError_t transform_submit(const struct transform *transform, cudaStream_t stream);

#endif
