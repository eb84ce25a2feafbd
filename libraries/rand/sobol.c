/* After Joe and Kuo, "Constructing Sobol sequences with better two-dimensional projections" (2008).
 */
#include "libraries/rand/sobol.h"

/* Their first dimensions: a primitive polynomial's degree and inner terms, and the first numbers.
 */
static const struct recurrence {
	uint8_t degree;
	uint8_t terms;
	uint8_t first[6];
} recurrences[SOBOL_DIMENSION_LIMIT] = {
	{ 0, 0, { 0 } }, /* van der Corput's sequence */
	{ 1, 0, { 1 } },
	{ 2, 1, { 1, 3 } },
	{ 3, 1, { 1, 3, 1 } },
	{ 3, 2, { 1, 1, 1 } },
	{ 4, 1, { 1, 1, 3, 3 } },
	{ 4, 4, { 1, 3, 5, 13 } },
	{ 5, 2, { 1, 1, 5, 5, 17 } },
	{ 5, 4, { 1, 1, 5, 5, 5 } },
	{ 5, 7, { 1, 1, 7, 11, 19 } },
	{ 5, 11, { 1, 1, 5, 1, 1 } },
	{ 5, 13, { 1, 1, 1, 3, 11 } },
	{ 5, 14, { 1, 3, 5, 5, 31 } },
	{ 6, 1, { 1, 3, 3, 9, 7, 49 } },
	{ 6, 13, { 1, 1, 1, 15, 21, 21 } },
	{ 6, 16, { 1, 3, 1, 13, 27, 49 } },
};

void sobol_directions(unsigned int dimension, uint64_t directions[SOBOL_BITS])
{
	const struct recurrence *recurrence = &recurrences[dimension];
	int degree = recurrence->degree;

	for (int bit = 0; bit < SOBOL_BITS; bit++) {
		if (!degree || bit < degree) {
			directions[bit] = (uint64_t)(degree ? recurrence->first[bit] : 1)
					  << (SOBOL_BITS - 1 - bit);
			continue;
		}
		directions[bit] = directions[bit - degree] ^ directions[bit - degree] >> degree;
		for (int back = 1; back < degree; back++)
			if (recurrence->terms >> (degree - 1 - back) & 1)
				directions[bit] ^= directions[bit - back];
	}
}

uint64_t sobol_coordinate(const uint64_t directions[SOBOL_BITS], uint64_t index)
{
	uint64_t coordinate = 0;

	for (uint64_t gray = index ^ index >> 1; gray; gray &= gray - 1)
		coordinate ^= directions[__builtin_ctzll(gray)];
	return coordinate;
}
