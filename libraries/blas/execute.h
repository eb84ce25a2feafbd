/* Checking a task, and running it in the handle's stream. */
#ifndef COCL_LIBRARIES_BLAS_EXECUTE_H
#define COCL_LIBRARIES_BLAS_EXECUTE_H

#include "libraries/blas/handle.h"
#include "runtime/interop/interop.h"

/* Those of kernels.cl. */
enum blas_kernel {
	KERNEL_COMBINE,
	KERNEL_FACTOR,
	KERNEL_MULTIPLY,
	KERNEL_REDUCE,
	KERNEL_SOLVE,
	KERNEL_TRANSFORM_PAIRS,
	KERNEL_COUNT
};

struct job {
	struct task task;
	enum blas_kernel kernel;
	enum precision precision;
};

/* Does nothing if c is empty. */
enum blas_status execute(const struct call *call, enum blas_kernel kernel, const struct task *task);

/* The steps of a job. */
cudaError_t job_launch(const struct cocl_queue *queue, const struct job *job, cl_mem scratch);
cudaError_t job_allocate(const struct cocl_queue *queue, size_t size, cl_mem *scratch);

/* Whether a multiplication is one for CLBlast; and doing it so. */
bool gemm_suits(const struct cocl_queue *queue, const struct job *job);
cudaError_t gemm_run(const struct cocl_queue *queue, const struct job *job);

#endif
