/*
 * Pseudo-random generators. cuRAND runs many far-apart subsequences of one, its lanes, and takes a
 * few values from each in turn. To give the same numbers, so do we.
 */
#ifndef COCL_LIBRARIES_RAND_ENGINE_H
#define COCL_LIBRARIES_RAND_ENGINE_H

#include <stddef.h>
#include <stdint.h>

struct lane {
	uint32_t words[6];
};

struct engine {
	size_t lane_count;
	size_t turn_words; /* what one step of a lane gives */

	/* Put each lane where it is after TURNS steps have been shared out among them. */
	void (*start)(struct lane *lanes, uint64_t seed, uint64_t turns);
	void (*step)(struct lane *lane, uint32_t *words);
};

extern const struct engine xorwow_engine;
extern const struct engine philox_engine;

#endif
