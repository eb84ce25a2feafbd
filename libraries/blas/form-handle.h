/* The forms that take a handle. Define INTEGER and WITH_WIDTH(name) first. */
#ifndef COCL_LIBRARIES_BLAS_FORM_HANDLE_H
#define COCL_LIBRARIES_BLAS_FORM_HANDLE_H

#include "libraries/blas/forms.h"
#include "libraries/blas/mixed.h"
#include "libraries/blas/transfer.h"

#define WITH_HANDLE(...) (struct blas_handle * handle, __VA_ARGS__)
#define CHOICE int
#define SCALAR(type, name) const type *name
#define NUMBER(name) scalar_at(call, name, STORED_AS_COMPUTED)
#define REAL(name) scalar_at(call, name, STORED_AS_REAL)
#define TRMM_PARAMETERS , void *c, INTEGER ldc
#define TRMM_RESULT general(c, ldc, m, n)

#define EXPORT_WITH_WIDTH(name, parameters, action) \
	EXPORT(int, WITH_WIDTH(name), parameters)   \
	{                                           \
		return action;                      \
	}

#define EXTENSION(P, name, parameters, action)                                     \
	EXPORT(int, WITH_WIDTH(name), WITH_HANDLE parameters)                      \
	{                                                                          \
		const struct call *call = &(struct call){ handle, PRECISION_##P }; \
                                                                                   \
		return handle ? action : BLAS_NOT_INITIALIZED;                     \
	}

#define ROUTINE(P, name, parameters, action) EXTENSION(P, name##_v2, parameters, action)
#define NEWER_ROUTINE ROUTINE
#define REDUCTION(P, name, type, parameters, action) \
	ROUTINE(P, name, (UNPACK parameters, type * result), action)

#endif
