/* cuBLASXt's products, whose matrices may be on the host. One device does all of the work. */
#include "api/cudart.h"
#include "lib/macros.h"
#include "libraries/blas/forms.h"
#include "libraries/blas/transfer.h"

enum {
	OPERAND_COUNT = 3 /* a, b and c */
};

static enum blas_status move(const struct call *call, const struct matrix *from,
			     const struct matrix *to)
{
	struct matrix stored = from->flags & MATRIX_TRANSPOSED ? transposed(*from) : *from;

	return transfer_and_wait(transfer_matrix(
		stored.rows, stored.columns, storage_size(STORED_AS_COMPUTED, call->precision),
		(const void *)(uintptr_t)from->address, MAX(from->column_step, 1),
		(void *)(uintptr_t)to->address, MAX(to->column_step, 1), NULL));
}

static enum blas_status copy_to_device(const struct call *call, const struct matrix *given,
				       struct matrix *copy, void **memory)
{
	if (given->flags & MATRIX_INVALID)
		return BLAS_INVALID_VALUE;
	BLAS_TRY(blas_status_of(
		cudaMalloc(memory, given->rows * given->columns *
					   storage_size(STORED_AS_COMPUTED, call->precision))));
	*copy = *given;
	copy->address = (uintptr_t)*memory;
	copy->column_step = given->flags & MATRIX_TRANSPOSED ? given->columns : given->rows;
	return move(call, given, copy);
}

static enum blas_status multiply_copies(const struct call *call, const void *alpha,
					const void *beta, const struct matrix given[OPERAND_COUNT],
					void *memory[OPERAND_COUNT])
{
	struct matrix copies[OPERAND_COUNT];

	for (size_t i = 0; i < OPERAND_COUNT; i++)
		BLAS_TRY(copy_to_device(call, &given[i], &copies[i], &memory[i]));
	BLAS_TRY(multiply(call, scalar_at(call, alpha, STORED_AS_COMPUTED), copies[0], copies[1],
			  scalar_at(call, beta, STORED_AS_COMPUTED), copies[2], 1));
	return move(call, &copies[2], &given[2]);
}

static enum blas_status multiply_anywhere(const struct call *call, const void *alpha,
					  const void *beta,
					  const struct matrix given[OPERAND_COUNT])
{
	void *memory[OPERAND_COUNT] = { 0 };
	enum blas_status status = call->handle ? multiply_copies(call, alpha, beta, given, memory)
					       : BLAS_NOT_INITIALIZED;

	for (size_t i = 0; i < OPERAND_COUNT; i++)
		cudaFree(memory[i]);
	return status;
}

EXPORT(int, cublasXtCreate, (struct blas_handle * *handle))
{
	return handle_create(handle);
}

EXPORT(int, cublasXtDestroy, (struct blas_handle * handle))
{
	return handle_destroy(handle);
}

/* These say only how to share the work out. */
#define ACCEPT_COUNT(name)                                               \
	EXPORT(int, name, (const struct blas_handle *handle, int count)) \
	{                                                                \
		if (!handle)                                             \
			return BLAS_NOT_INITIALIZED;                     \
		return count > 0 ? BLAS_SUCCESS : BLAS_INVALID_VALUE;    \
	}

ACCEPT_COUNT(cublasXtDeviceSelect)
ACCEPT_COUNT(cublasXtSetBlockDim)

#define PRODUCT(name, P, T, R)                                                                 \
	EXPORT(int, name,                                                                      \
	       (struct blas_handle * handle, int transa, int transb, int64_t m, int64_t n,     \
		int64_t k, const T *alpha, const T *a, int64_t lda, const T *b, int64_t ldb,   \
		const T *beta, T *c, int64_t ldc))                                             \
	{                                                                                      \
		const struct matrix given[] = { general_after(transa, a, lda, m, k),           \
						general_after(transb, b, ldb, k, n),           \
						general(c, ldc, m, n) };                       \
                                                                                               \
		return multiply_anywhere(&(struct call){ handle, PRECISION_##P }, alpha, beta, \
					 given);                                               \
	}

EACH_PRECISION(PRODUCT, cublasXtSgemm, cublasXtDgemm, cublasXtCgemm, cublasXtZgemm)
