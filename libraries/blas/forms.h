/*
 * cuBLAS has each routine in three forms: with a handle, the same with 64-bit integers, and the
 * legacy one. Each form is a file that defines the macros which routines.def uses.
 */
#ifndef COCL_LIBRARIES_BLAS_FORMS_H
#define COCL_LIBRARIES_BLAS_FORMS_H

#include "libraries/blas/algebra.h"
#include "libraries/blas/givens.h"
#include "runtime/cudart/export.h"

/* The legacy form passes these by value, so their alignment counts. */
struct single_complex {
	_Alignas(8) float real;
	float imaginary;
};

struct double_complex {
	_Alignas(16) double real;
	double imaginary;
};

#define EACH_REAL(define) define(S, s, float, float) define(D, d, double, double)
#define EACH_COMPLEX(define) \
	define(C, c, struct single_complex, float) define(Z, z, struct double_complex, double)
#define EACH_PRECISION(define) EACH_REAL(define) EACH_COMPLEX(define)

#define UNPACK(...) __VA_ARGS__

/* These have no 64-bit form. */
#define MAKE_ROTATION(P, p, T, R) \
	ROUTINE(P, P##rotg, (T * a, T * b, R * c, T * s), make_rotation(call, a, b, c, s))
#define MAKE_MODIFIED_ROTATION(P, p, T, R)                                         \
	ROUTINE(P, P##rotmg, (T * d1, T * d2, T * x1, const T *y1, T *parameters), \
		make_modified_rotation(call, d1, d2, x1, y1, parameters))

#endif
