/* Products whose types are arguments. */
#ifndef COCL_LIBRARIES_BLAS_MIXED_H
#define COCL_LIBRARIES_BLAS_MIXED_H

#include "libraries/blas/handle.h"

/* cudaDataType */
enum data_type {
	TYPE_UNKNOWN = -1,
	TYPE_FLOAT = 0,
	TYPE_DOUBLE = 1,
	TYPE_HALF = 2,
	TYPE_INT8 = 3,
	TYPE_COMPLEX_FLOAT = 4,
	TYPE_COMPLEX_DOUBLE = 5,
	TYPE_INT32 = 10,
	TYPE_BFLOAT = 14,
};

struct typed_matrix {
	struct matrix matrix;
	enum data_type type;
};

/* The type of alpha and beta under a cublasComputeType_t. */
enum data_type scalar_type_for(int compute_type, enum data_type result_type);

enum blas_status multiply_mixed(struct blas_handle *handle, struct typed_matrix a,
				struct typed_matrix b, struct typed_matrix c, const void *alpha,
				const void *beta, enum data_type scalar_type, int64_t batch_count);

#endif
