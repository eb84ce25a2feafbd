/* The interface of cublas.h: one hidden handle, scalars by value, and a status to ask for. */

#include "api/cudart.h"
#include "libraries/blas/forms.h"
#include "runtime/interop/interop.h"

static struct lock lock = LOCK_INITIALIZER(LOCK_BLAS_LEGACY);
static struct blas_handle *shared_handle;
static _Thread_local enum blas_status last_status;

/* NULL if there is no device. */
static struct blas_handle *get_handle(void)
{
	struct blas_handle *handle;

	lock_take(&lock);
	if (!shared_handle)
		handle_create(&shared_handle);
	handle = shared_handle;
	lock_release(&lock);
	return handle;
}

static void note(enum blas_status status)
{
	if (status != BLAS_SUCCESS)
		last_status = status;
}

EXPORT(int, cublasInit, (void))
{
	return get_handle() ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;
}

EXPORT(int, cublasShutdown, (void))
{
	enum blas_status status;

	lock_take(&lock);
	status = handle_destroy(shared_handle);
	shared_handle = NULL;
	lock_release(&lock);
	return status;
}

EXPORT(int, cublasGetError, (void))
{
	enum blas_status status = last_status;

	last_status = BLAS_SUCCESS;
	return status;
}

EXPORT(int, cublasSetKernelStream, (cudaStream_t stream))
{
	struct blas_handle *handle = get_handle();

	if (!handle)
		return BLAS_NOT_INITIALIZED;
	handle->stream = stream;
	return BLAS_SUCCESS;
}

EXPORT(int, cublasAlloc, (int count, int size, void **pointer))
{
	if (count <= 0 || size <= 0)
		return BLAS_INVALID_VALUE;
	return cudaMalloc(pointer, (size_t)count * size) ? BLAS_ALLOC_FAILED : BLAS_SUCCESS;
}

EXPORT(int, cublasFree, (void *pointer))
{
	return cudaFree(pointer) ? BLAS_INTERNAL_ERROR : BLAS_SUCCESS;
}

#define INTEGER int
#define CHOICE char
#define SCALAR(type, name) type name
#define NUMBER(name) scalar_at(call, &name, STORED_AS_COMPUTED)
#define REAL(name) scalar_at(call, &name, STORED_AS_REAL)
#define TRMM_PARAMETERS
#define TRMM_RESULT general(b, ldb, m, n)

#define PERFORM(P, action)                                                       \
	const struct call *call = &(struct call){ get_handle(), PRECISION_##P }; \
                                                                                 \
	note(call->handle ? action : BLAS_NOT_INITIALIZED)

#define ROUTINE(P, name, parameters, action) \
	EXPORT(void, name, parameters)       \
	{                                    \
		PERFORM(P, action);          \
	}

#define REDUCTION(P, name, type, parameters, action) \
	EXPORT(type, name, parameters)               \
	{                                            \
		type *result = &(type){ 0 };         \
		PERFORM(P, action);                  \
		return *result;                      \
	}

#define NEWER_ROUTINE(P, name, parameters, action)

#include "libraries/blas/routines.def"

#define COMPLEX_ROTG(name, P, T, R) \
	ROUTINE(P, name, (T * a, T b, R * c, T * s), make_rotation(call, a, &b, c, s))

EACH_REAL(ROTG, cublasSrotg, cublasDrotg)
EACH_COMPLEX(COMPLEX_ROTG, cublasCrotg, cublasZrotg)
EACH_REAL(ROTMG, cublasSrotmg, cublasDrotmg)
