/* Moving matrices between the host and the device. */
#ifndef COCL_LIBRARIES_BLAS_TRANSFER_H
#define COCL_LIBRARIES_BLAS_TRANSFER_H

#include "libraries/blas/handle.h"

/* Queue a copy, in either direction, of a matrix whose elements have SIZE bytes. */
enum blas_status transfer_matrix(int64_t rows, int64_t columns, int64_t size, const void *from,
				 int64_t from_lead, void *to, int64_t to_lead, cudaStream_t stream);

/* Unless STATUS is a failure, wait for the default stream. */
enum blas_status transfer_and_wait(enum blas_status status);

#endif
