#define INTEGER int
#define WITH_WIDTH(name) name
#include "libraries/blas/form-handle.h"

#include "libraries/blas/routines.def"

#include "libraries/blas/extensions.def"

#define GETRF_BATCHED(name, P, T, R)                                                         \
	EXTENSION(P, name, (int n, void *a, int lda, int *pivots, int *statuses, int count), \
		  factor(call, indirect(general(a, lda, n, n)), pivots, statuses, count))

EACH_PRECISION(GETRF_BATCHED, cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched,
	       cublasZgetrfBatched)
EACH_PRECISION(ROTG, cublasSrotg, cublasDrotg, cublasCrotg, cublasZrotg)
EACH_REAL(ROTMG, cublasSrotmg, cublasDrotmg)
