#include "libraries/rand/distribution.h"

#include <math.h>
#include <string.h>

float uniform_float(uint32_t bits)
{
	return (float)bits * 0x1p-32F + 0x1p-33F;
}

double uniform_double(uint64_t bits_53)
{
	return (double)bits_53 * 0x1p-53 + 0x1p-54;
}

static double uniform_at(const struct distribution *distribution, const uint32_t *words,
			 size_t index)
{
	if (distribution->size == sizeof(float))
		return uniform_float(words[index]);
	return uniform_double(words[2 * index] ^ (uint64_t)words[2 * index + 1] << 21);
}

static void store(const struct distribution *distribution, void *values, size_t index, double value)
{
	if (distribution->shape != SHAPE_UNIFORM)
		value = distribution->mean + distribution->deviation * value;
	if (distribution->shape == SHAPE_LOG_NORMAL)
		value = exp(value);
	if (distribution->size == sizeof(float))
		((float *)values)[index] = (float)value;
	else
		((double *)values)[index] = value;
}

/* The transform of Box and Muller. */
static void store_normal_pair(const struct distribution *distribution, const uint32_t *words,
			      void *values, size_t index)
{
	double radius = sqrt(-2 * log(uniform_at(distribution, words, index)));
	double sine;
	double cosine;

	sincos(2 * M_PI * uniform_at(distribution, words, index + 1), &sine, &cosine);
	store(distribution, values, index, radius * sine);
	store(distribution, values, index + 1, radius * cosine);
}

void distribution_apply(const struct distribution *distribution, const uint32_t *words,
			void *values, size_t count)
{
	if (distribution->shape == SHAPE_BITS)
		memcpy(values, words, count * distribution->size);
	else if (distribution->shape == SHAPE_UNIFORM)
		for (size_t i = 0; i < count; i++)
			store(distribution, values, i, uniform_at(distribution, words, i));
	else
		for (size_t i = 0; i < count; i += 2)
			store_normal_pair(distribution, words, values, i);
}
