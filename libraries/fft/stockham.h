/* Forward transforms of any shape, by kernels that need no local memory and hardly any stack. */
#ifndef COCL_LIBRARIES_FFT_STOCKHAM_H
#define COCL_LIBRARIES_FFT_STOCKHAM_H

#include "libraries/fft/shape.h"
#include "runtime/interop/interop.h"

/* Places in the buffer count complex numbers. */
struct stockham_axis {
	struct sequences sequences;
	int64_t padded_length; /* longer than theirs if that has a large prime factor */
	int64_t roots;
	int64_t chirp; /* these two only if it is padded */
	int64_t filter;
};

/* The buffer has two areas, between which the signal goes back and forth, and then tables. */
struct stockham {
	struct transform_shape shape;
	struct stockham_axis axes[AXIS_COUNT];
	int64_t area_length;
	struct cocl_queue queue;
	cl_mem buffer;
};

/* Returns how many complex numbers its buffer must hold. */
uint64_t stockham_plan(struct stockham *transform, const struct transform_shape *shape);

/*
 * Fill the tables. BUFFER must outlive the transform, which only this queue may use. If that is a
 * rehearsal's, this and the next only build the kernels, until this is called again.
 */
cudaError_t stockham_prepare(struct stockham *transform, const struct cocl_queue *queue,
			     cl_mem buffer);

/* Transform the signal at the start of the buffer, and say where the result starts. */
cudaError_t stockham_enqueue(const struct stockham *transform, int64_t *result_start);

#endif
