/*
 * Marsaglia, "Xorshift RNGs" (2003): five words of xorshift, and a sixth that counts. The xorshift
 * is linear over GF(2), so a power of its matrix skips any number of steps.
 */
#include <string.h>

#include "libraries/rand/engine.h"

enum {
	LANE_COUNT = 4096,
	LOG_LANE_SPACING = 67,
	SHIFTED_WORDS = 5,
	COUNTER = 5,
	COUNTER_STEP = 362437,
	STATE_BITS = 32 * SHIFTED_WORDS,
};

/* What some number of steps makes of each single bit, and of a counter that is zero. */
struct jump {
	struct lane images[STATE_BITS];
	uint32_t count;
};

static void step(struct lane *lane, uint32_t *result)
{
	uint32_t *words = lane->words;
	uint32_t oldest = words[0] ^ words[0] >> 2;
	uint32_t newest = words[SHIFTED_WORDS - 1];

	memmove(words, words + 1, (SHIFTED_WORDS - 1) * sizeof *words);
	words[SHIFTED_WORDS - 1] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
	words[COUNTER] += COUNTER_STEP;
	*result = words[SHIFTED_WORDS - 1] + words[COUNTER];
}

static struct lane after(const struct jump *jump, struct lane lane)
{
	struct lane result = { .words[COUNTER] = lane.words[COUNTER] + jump->count };

	for (size_t bit = 0; bit < STATE_BITS; bit++)
		if (lane.words[bit / 32] >> bit % 32 & 1)
			for (size_t word = 0; word < SHIFTED_WORDS; word++)
				result.words[word] ^= jump->images[bit].words[word];
	return result;
}

static void make_one_step(struct jump *jump)
{
	uint32_t unused;

	*jump = (struct jump){ .count = COUNTER_STEP };
	for (size_t bit = 0; bit < STATE_BITS; bit++) {
		jump->images[bit].words[bit / 32] = UINT32_C(1) << bit % 32;
		step(&jump->images[bit], &unused);
	}
}

static void make_twice_as_far(struct jump *jump)
{
	const struct jump half = *jump;

	for (size_t bit = 0; bit < STATE_BITS; bit++)
		jump->images[bit] = after(&half, half.images[bit]);
	jump->count *= 2;
}

/* Marsaglia's state, mixed with the seed by the constants that cuRAND uses. */
static struct lane seeded(uint64_t seed)
{
	uint32_t low = ((uint32_t)seed ^ 0xaad26b49) * 1099087573;
	uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefdd) * UINT32_C(2591861531);

	return (struct lane){ { 123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high,
				5783321 + low, 6615241 + low + high } };
}

static void start(struct lane *lanes, uint64_t seed, uint64_t turns)
{
	uint64_t rounds = turns / LANE_COUNT;
	struct jump jump;
	uint32_t unused;

	lanes[0] = seeded(seed);
	make_one_step(&jump);
	for (int power = 0; power < LOG_LANE_SPACING; power++, rounds /= 2) {
		if (rounds % 2)
			lanes[0] = after(&jump, lanes[0]);
		make_twice_as_far(&jump);
	}
	for (size_t lane = 1; lane < LANE_COUNT; lane++)
		lanes[lane] = after(&jump, lanes[lane - 1]);
	for (size_t lane = 0; lane < turns % LANE_COUNT; lane++)
		step(&lanes[lane], &unused);
}

const struct engine xorwow_engine = { LANE_COUNT, 1, start, step };
