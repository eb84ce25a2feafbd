/* The functions of cuRAND's host API. */
#include <stdlib.h>

#include "api/cudart.h"
#include "api/export.h"
#include "lib/macros.h"
#include "libraries/rand/generator.h"
#include "libraries/rand/sobol.h"
#include "runtime/interop/interop.h"

enum generator_type {
	TYPE_PSEUDO_DEFAULT = 100,
	TYPE_XORWOW = 101,
	TYPE_PHILOX = 161,
	TYPE_QUASI_DEFAULT = 200,
	TYPE_SOBOL_32 = 201,
	TYPE_SOBOL_64 = 203,
};

enum ordering {
	ORDERING_BEST = 100,
	ORDERING_DEFAULT = 101,
	ORDERING_SEEDED = 102,
	ORDERING_LEGACY = 103,
	ORDERING_DYNAMIC = 104, /* any order will do */
	ORDERING_QUASI = 201,
};

enum {
	NVIDIA_DIMENSION_LIMIT = 20000,
};

static enum rand_status create(struct generator **result, enum generator_type type,
			       bool is_for_host)
{
	const struct engine *engine = NULL;
	int device;

	if (type == TYPE_PSEUDO_DEFAULT || type == TYPE_XORWOW)
		engine = &xorwow_engine;
	else if (type == TYPE_PHILOX)
		engine = &philox_engine;
	else if (type != TYPE_QUASI_DEFAULT && type != TYPE_SOBOL_32 && type != TYPE_SOBOL_64) {
		coclUnsupportedFunction(
			"curandCreateGenerator of a type other than XORWOW, Philox or plain Sobol");
		return RAND_TYPE_ERROR;
	}
	if (!result || (!is_for_host && cudaGetDevice(&device) != cudaSuccess))
		return RAND_INITIALIZATION_FAILED;
	*result = malloc(sizeof **result + (engine ? engine->lane_count : 0) * sizeof(struct lane));
	if (!*result)
		return RAND_ALLOCATION_FAILED;
	**result = (struct generator){ .engine = engine,
				       .is_for_host = is_for_host,
				       .ordering = ORDERING_DEFAULT,
				       .bits = type == TYPE_SOBOL_64 ? 64 : 32,
				       .dimensions = 1 };
	return RAND_SUCCESS;
}

static enum rand_status destroy(struct generator *generator)
{
	free(generator);
	return RAND_SUCCESS;
}

static enum rand_status restart(struct generator *generator)
{
	generator->is_started = false;
	return RAND_SUCCESS;
}

static enum rand_status set_stream(struct generator *generator, cudaStream_t stream)
{
	generator->stream = stream;
	return RAND_SUCCESS;
}

static enum rand_status set_seed(struct generator *generator, uint64_t seed)
{
	if (!generator->engine)
		return RAND_TYPE_ERROR;
	if (seed == generator->seed)
		return RAND_SUCCESS;
	generator->seed = seed;
	return restart(generator);
}

static enum rand_status set_offset(struct generator *generator, uint64_t offset)
{
	generator->offset = offset;
	generator->used = 0;
	return restart(generator);
}

static enum rand_status set_ordering(struct generator *generator, enum ordering ordering)
{
	if (!generator->engine)
		return ordering == ORDERING_QUASI ? RAND_SUCCESS : RAND_OUT_OF_RANGE;
	if (ordering == ORDERING_SEEDED && generator->engine == &xorwow_engine)
		return coclUnsupportedFunction(
			"curandSetGeneratorOrdering to CURAND_ORDERING_PSEUDO_SEEDED");
	if (ordering < ORDERING_BEST || ordering == ORDERING_SEEDED ||
	    ordering > (generator->is_for_host ? ORDERING_LEGACY : ORDERING_DYNAMIC))
		return RAND_OUT_OF_RANGE;
	if (generator->ordering == (int)ordering)
		return RAND_SUCCESS;
	generator->ordering = ordering;
	return restart(generator);
}

static enum rand_status set_dimensions(struct generator *generator, unsigned int dimensions)
{
	if (generator->engine)
		return RAND_TYPE_ERROR;
	if (!dimensions || dimensions > NVIDIA_DIMENSION_LIMIT)
		return RAND_OUT_OF_RANGE;
	if (dimensions > SOBOL_DIMENSION_LIMIT)
		return coclUnsupportedFunction("curandSetQuasiRandomGeneratorDimensions above 16");
	generator->dimensions = dimensions;
	return RAND_SUCCESS;
}

EXPORT(int, curandCreateGenerator, (struct generator * *generator, enum generator_type type))
{
	return create(generator, type, false);
}

EXPORT(int, curandCreateGeneratorHost, (struct generator * *generator, enum generator_type type))
{
	return create(generator, type, true);
}

#define RAND_FUNCTION(name, result, ...)                                 \
	EXPORT(int, name, (struct generator * generator, ##__VA_ARGS__)) \
	{                                                                \
		return generator ? result : RAND_NOT_INITIALIZED;        \
	}

RAND_FUNCTION(curandDestroyGenerator, destroy(generator))
RAND_FUNCTION(curandGenerateSeeds, restart(generator))
RAND_FUNCTION(curandSetStream, set_stream(generator, stream), cudaStream_t stream)
RAND_FUNCTION(curandSetPseudoRandomGeneratorSeed, set_seed(generator, seed), uint64_t seed)
RAND_FUNCTION(curandSetGeneratorOffset, set_offset(generator, offset), uint64_t offset)
RAND_FUNCTION(curandSetGeneratorOrdering, set_ordering(generator, ordering), enum ordering ordering)
RAND_FUNCTION(curandSetQuasiRandomGeneratorDimensions, set_dimensions(generator, dimensions),
	      unsigned int dimensions)

#define GENERATE(name, type, shape, mean, deviation, ...)                                      \
	RAND_FUNCTION(name,                                                                    \
		      generate(generator, values, count,                                       \
			       (struct distribution){ shape, sizeof(type), mean, deviation }), \
		      type *values, size_t count, ##__VA_ARGS__)
#define GENERATE_PLAIN(name, type, shape) GENERATE(name, type, shape, 0, 1)
#define GENERATE_SCALED(name, type, shape) \
	GENERATE(name, type, shape, mean, deviation, type mean, type deviation)

GENERATE_PLAIN(curandGenerate, uint32_t, SHAPE_BITS)
GENERATE_PLAIN(curandGenerateLongLong, uint64_t, SHAPE_BITS)
GENERATE_PLAIN(curandGenerateUniform, float, SHAPE_UNIFORM)
GENERATE_PLAIN(curandGenerateUniformDouble, double, SHAPE_UNIFORM)
GENERATE_SCALED(curandGenerateNormal, float, SHAPE_NORMAL)
GENERATE_SCALED(curandGenerateNormalDouble, double, SHAPE_NORMAL)
GENERATE_SCALED(curandGenerateLogNormal, float, SHAPE_LOG_NORMAL)
GENERATE_SCALED(curandGenerateLogNormalDouble, double, SHAPE_LOG_NORMAL)

EXPORT(int, curandGetVersion, (int *version))
{
	if (!version)
		return RAND_OUT_OF_RANGE;
	*version = coclLibraryVersion(API_PART_RAND, __builtin_return_address(0)).number;
	return RAND_SUCCESS;
}

EXPORT(int, curandGetProperty, (unsigned int property, int *value))
{
	if (!value || property >= API_PROPERTY_COUNT)
		return RAND_OUT_OF_RANGE;
	*value =
		coclLibraryVersion(API_PART_RAND, __builtin_return_address(0)).properties[property];
	return RAND_SUCCESS;
}
