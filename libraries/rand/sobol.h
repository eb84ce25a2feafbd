/* Sobol's quasi-random sequence. */
#ifndef COCL_LIBRARIES_RAND_SOBOL_H
#define COCL_LIBRARIES_RAND_SOBOL_H

#include <stdint.h>

enum {
	SOBOL_DIMENSION_LIMIT = 16,
	SOBOL_BITS = 64,
};

void sobol_directions(unsigned int dimension, uint64_t directions[SOBOL_BITS]);

/* A coordinate of the point INDEX, as a binary fraction. */
uint64_t sobol_coordinate(const uint64_t directions[SOBOL_BITS], uint64_t index);

#endif
