#include "libraries/blas/transfer.h"

#include "api/cudart.h"

enum blas_status transfer_matrix(int64_t rows, int64_t columns, int64_t size, const void *from,
				 int64_t from_lead, void *to, int64_t to_lead, cudaStream_t stream)
{
	if (rows < 0 || columns < 0 || size <= 0 || from_lead <= 0 || to_lead <= 0)
		return BLAS_INVALID_VALUE;
	if (columns == 1)
		from_lead = to_lead = rows;
	if (cudaMemcpy2DAsync(to, to_lead * size, from, from_lead * size, rows * size, columns,
			      cudaMemcpyDefault, stream) != cudaSuccess)
		return BLAS_MAPPING_ERROR;
	return BLAS_SUCCESS;
}

enum blas_status transfer_and_wait(enum blas_status status)
{
	BLAS_TRY(status);
	return cudaStreamSynchronize(NULL) == cudaSuccess ? BLAS_SUCCESS : BLAS_MAPPING_ERROR;
}
