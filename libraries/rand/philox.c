/*
 * Philox-4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3"
 * (2011). A lane is a counter, whose upper half is the lane's number, and then the key.
 */
#include <string.h>

#include "libraries/rand/engine.h"

enum {
	LANE_COUNT = 65536,
	COUNTER_WORDS = 4,
	ROUNDS = 10,
};

static void step(struct lane *lane, uint32_t *words)
{
	uint32_t block[COUNTER_WORDS];
	uint32_t key[2];

	memcpy(block, lane->words, sizeof block);
	memcpy(key, lane->words + COUNTER_WORDS, sizeof key);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t first = block[0] * UINT64_C(0xd2511f53);
		uint64_t second = block[2] * UINT64_C(0xcd9e8d57);

		block[0] = second >> 32 ^ block[1] ^ key[0];
		block[1] = second;
		block[2] = first >> 32 ^ block[3] ^ key[1];
		block[3] = first;
		key[0] += 0x9e3779b9;
		key[1] += 0xbb67ae85;
	}
	memcpy(words, block, sizeof block);
	if (++lane->words[0] == 0)
		lane->words[1]++;
}

static void start(struct lane *lanes, uint64_t seed, uint64_t turns)
{
	for (size_t lane = 0; lane < LANE_COUNT; lane++) {
		uint64_t count = turns / LANE_COUNT + (lane < turns % LANE_COUNT);

		lanes[lane] = (struct lane){ { count, count >> 32, lane, 0, seed, seed >> 32 } };
	}
}

const struct engine philox_engine = { LANE_COUNT, COUNTER_WORDS, start, step };
