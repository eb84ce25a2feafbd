#define INTEGER int
#define WITH_WIDTH(name) name
#include "libraries/blas/form-handle.h"

#include "libraries/blas/routines.def"

#include "libraries/blas/extensions.def"

#define FACTOR(P, p, T, R)                                                          \
	EXTENSION(P, P##getrfBatched,                                               \
		  (int n, void *a, int lda, int *pivots, int *statuses, int count), \
		  factor(call, indirect(general(a, lda, n, n)), pivots, statuses, count))

EACH_PRECISION(FACTOR)
EACH_PRECISION(MAKE_ROTATION)
EACH_REAL(MAKE_MODIFIED_ROTATION)
