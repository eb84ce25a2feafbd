#include "libraries/rand/generator.h"

#include <stdlib.h>
#include <string.h>

#include "api/cudart.h"
#include "lib/macros.h"
#include "libraries/rand/sobol.h"
#include "runtime/interop/interop.h"

enum {
	CHUNK_BYTES = 1 << 20, /* what libcocl copies without waiting for the stream */
	TURN_WORD_LIMIT = 8,
};

struct order {
	struct generator *generator;
	struct distribution distribution;
	size_t count;
};

static void start(struct generator *generator)
{
	const struct engine *engine = generator->engine;
	uint64_t turns = generator->offset / engine->turn_words;

	engine->start(generator->lanes, generator->seed, turns);
	generator->next_lane = turns % engine->lane_count;
	/* Within the first turn of all, cuRAND keeps its place. */
	if (generator->offset)
		generator->used = generator->offset % engine->turn_words;
	generator->is_started = true;
}

/* Returns how many values it made. A lane moves on only when all of its turn's are used. */
static size_t take_turn(struct generator *generator, const struct distribution *distribution,
			char *values, size_t room)
{
	const struct engine *engine = generator->engine;
	size_t turn_values = MAX(engine->turn_words, distribution_group(distribution));
	size_t count = MIN(room, turn_values - generator->used);
	struct lane lane = generator->lanes[generator->next_lane];
	uint32_t words[TURN_WORD_LIMIT];
	double made[TURN_WORD_LIMIT / 2];

	for (size_t i = 0; i * sizeof *words < turn_values * distribution->size;
	     i += engine->turn_words)
		engine->step(&lane, words + i);
	distribution_apply(distribution, words, count == turn_values ? values : (char *)made,
			   turn_values);
	if (count != turn_values)
		memcpy(values, (char *)made + generator->used * distribution->size,
		       count * distribution->size);
	generator->used += count;
	if (generator->used == turn_values) {
		generator->lanes[generator->next_lane] = lane;
		if (++generator->next_lane == engine->lane_count)
			generator->next_lane = 0;
		generator->used = 0;
		generator->offset++;
	}
	return count;
}

static void store_coordinate(const struct order *order, uint64_t coordinate, void *values,
			     size_t index)
{
	bool is_narrow = order->distribution.size == sizeof(float);
	uint32_t high = coordinate >> 32;

	if (order->distribution.shape == SHAPE_BITS && is_narrow)
		((uint32_t *)values)[index] = high;
	else if (order->distribution.shape == SHAPE_BITS)
		((uint64_t *)values)[index] = coordinate;
	else if (is_narrow)
		((float *)values)[index] = uniform_float(high);
	else if (order->generator->bits == 32)
		((double *)values)[index] = (high + 1.0) * 0x1p-32;
	else
		((double *)values)[index] = uniform_double(coordinate >> 11);
}

/* All the points' first coordinates come first. */
static void make_coordinates(const struct order *order, size_t first, size_t count, void *values)
{
	const struct generator *generator = order->generator;
	size_t points = order->count / generator->dimensions;
	uint64_t last_index = UINT64_MAX >> (SOBOL_BITS - generator->bits);
	uint64_t directions[SOBOL_BITS];

	for (size_t i = 0; i < count; i++) {
		size_t point = (first + i) % points;

		if (!i || !point)
			sobol_directions((first + i) / points, directions);
		store_coordinate(
			order,
			sobol_coordinate(directions, (generator->offset + point) & last_index),
			values, i);
	}
}

/* Make the COUNT values of the order from FIRST on. */
static void make(const struct order *order, size_t first, size_t count, char *values)
{
	if (!order->generator->engine) {
		make_coordinates(order, first, count, values);
		return;
	}
	if (!order->generator->is_started)
		start(order->generator);
	for (size_t done = 0; done < count;)
		done += take_turn(order->generator, &order->distribution,
				  values + done * order->distribution.size, count - done);
}

static enum rand_status make_on_device(const struct order *order, char *values)
{
	cudaStream_t stream = order->generator->stream;
	size_t size = order->distribution.size;
	cudaError_t status = cudaSuccess;
	enum cudaStreamCaptureStatus capture = 0;
	char *chunk;

	if (cudaStreamIsCapturing(stream, &capture) == cudaSuccess && capture)
		return coclUnsupportedFunction("curandGenerate in a stream that is being captured");
	chunk = malloc(CHUNK_BYTES);
	if (!chunk)
		return RAND_ALLOCATION_FAILED;
	for (size_t done = 0, count; done < order->count && status == cudaSuccess; done += count) {
		count = MIN(order->count - done, CHUNK_BYTES / size);
		make(order, done, count, chunk);
		status = cudaMemcpyAsync(values + done * size, chunk, count * size,
					 cudaMemcpyHostToDevice, stream);
	}
	free(chunk);
	return status == cudaSuccess ? RAND_SUCCESS : RAND_LAUNCH_FAILURE;
}

static enum rand_status check(const struct order *order)
{
	const struct generator *generator = order->generator;
	const struct distribution *distribution = &order->distribution;
	size_t group = distribution_group(distribution);

	if (distribution->shape == SHAPE_BITS && 8 * distribution->size != generator->bits)
		return RAND_TYPE_ERROR;
	if (generator->engine)
		return generator->engine->turn_words < group && order->count % group
			       ? RAND_LENGTH_NOT_MULTIPLE
			       : RAND_SUCCESS;
	if (group > 1)
		return coclUnsupportedFunction(
			"curandGenerateNormal with a quasi-random generator");
	return order->count % generator->dimensions ? RAND_LENGTH_NOT_MULTIPLE : RAND_SUCCESS;
}

enum rand_status generate(struct generator *generator, void *values, size_t count,
			  struct distribution distribution)
{
	const struct order order = { generator, distribution, count };
	enum rand_status status = count ? check(&order) : RAND_SUCCESS;

	if (status != RAND_SUCCESS || !count)
		return status;
	if (!values)
		return RAND_LAUNCH_FAILURE;
	if (generator->is_for_host)
		make(&order, 0, count, values);
	else
		status = make_on_device(&order, values);
	if (!generator->engine)
		generator->offset += count / generator->dimensions;
	return status;
}
