/* A curandGenerator_t. Its numbers are made on the host, and copied to the device. */
#ifndef COCL_LIBRARIES_RAND_GENERATOR_H
#define COCL_LIBRARIES_RAND_GENERATOR_H

#include "api/cuda-types.h"
#include "libraries/rand/distribution.h"
#include "libraries/rand/engine.h"

enum rand_status {
	RAND_SUCCESS = 0,
	RAND_NOT_INITIALIZED = 101,
	RAND_ALLOCATION_FAILED = 102,
	RAND_TYPE_ERROR = 103,
	RAND_OUT_OF_RANGE = 104,
	RAND_LENGTH_NOT_MULTIPLE = 105,
	RAND_LAUNCH_FAILURE = 201,
	RAND_INITIALIZATION_FAILED = 203,
};

struct generator {
	const struct engine *engine; /* NULL for Sobol's sequence */
	bool is_for_host;
	cudaStream_t stream;
	int ordering;
	uint64_t seed;

	/* Where the sequence starts after a change of seed. Each turn of a lane, or point, adds
	 * one. */
	uint64_t offset;

	/* For an engine. */
	bool is_started;
	size_t next_lane;
	size_t used; /* of the values of its turn */

	/* For Sobol's sequence. */
	unsigned int bits;
	unsigned int dimensions;

	struct lane lanes[];
};

enum rand_status generate(struct generator *generator, void *values, size_t count,
			  struct distribution distribution);

#endif
