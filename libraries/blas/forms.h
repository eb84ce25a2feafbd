/*
 * cuBLAS has each routine in three forms: with a handle, the same with 64-bit integers, and the
 * legacy one. Each form is a file that defines the macros which routines.def uses.
 */
#ifndef COCL_LIBRARIES_BLAS_FORMS_H
#define COCL_LIBRARIES_BLAS_FORMS_H

#include "api/export.h"
#include "libraries/blas/algebra.h"
#include "libraries/blas/givens.h"

/* The legacy form passes these by value, so their alignment counts. */
struct single_complex {
	_Alignas(8) float real;
	float imaginary;
};

struct double_complex {
	_Alignas(16) double real;
	double imaginary;
};

/* For each precision, the types that NUMBER and REAL read. */
#define NUMBER_S float
#define NUMBER_D double
#define NUMBER_C struct single_complex
#define NUMBER_Z struct double_complex
#define REAL_S float
#define REAL_D double
#define REAL_C float
#define REAL_Z double

/* Each gives one DEFINE(name, precision, type, type of the real part) for each name. */
#define IN_PRECISION(DEFINE, name, P) DEFINE(name, P, NUMBER_##P, REAL_##P)
#define EACH_REAL(DEFINE, s, d) IN_PRECISION(DEFINE, s, S) IN_PRECISION(DEFINE, d, D)
#define EACH_COMPLEX(DEFINE, c, z) IN_PRECISION(DEFINE, c, C) IN_PRECISION(DEFINE, z, Z)
#define EACH_PRECISION(DEFINE, s, d, c, z) EACH_REAL(DEFINE, s, d) EACH_COMPLEX(DEFINE, c, z)

#define UNPACK(...) __VA_ARGS__

/* These have no 64-bit form. */
#define ROTG(name, P, T, R) \
	ROUTINE(P, name, (T * a, T * b, R * c, T * s), make_rotation(call, a, b, c, s))
#define ROTMG(name, P, T, R)                                                   \
	ROUTINE(P, name, (T * d1, T * d2, T * x1, const T *y1, T *parameters), \
		make_modified_rotation(call, d1, d2, x1, y1, parameters))

#endif
