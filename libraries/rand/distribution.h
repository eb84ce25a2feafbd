/* From random bits to the values that a program asks for. */
#ifndef COCL_LIBRARIES_RAND_DISTRIBUTION_H
#define COCL_LIBRARIES_RAND_DISTRIBUTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shape {
	SHAPE_BITS,
	SHAPE_UNIFORM,
	SHAPE_NORMAL,
	SHAPE_LOG_NORMAL,
};

struct distribution {
	enum shape shape;
	size_t size; /* of a value, and of the bits that it takes: 4 or 8 */
	double mean;
	double deviation;
};

/* Normal values come in pairs. */
static inline size_t distribution_group(const struct distribution *distribution)
{
	return distribution->shape >= SHAPE_NORMAL ? 2 : 1;
}

/* In (0, 1]. */
float uniform_float(uint32_t bits);
double uniform_double(uint64_t bits_53);

/* Make COUNT values, a whole number of groups, from as many bytes of WORDS. */
void distribution_apply(const struct distribution *distribution, const uint32_t *words,
			void *values, size_t count);

#endif
