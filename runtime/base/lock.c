/* These are exported, since the stand-ins' locks have their places in the same order. */
#include "runtime/base/lock.h"

#include <stdint.h>
#include <stdlib.h>

#include "runtime/base/log.h"

_Static_assert(LOCK_RANK_COUNT <= 64, "each rank has a bit");

static _Thread_local uint64_t held_ranks;

__attribute__((visibility("default"))) void coclCheckLock(enum lock_rank rank)
{
	if (!(held_ranks >> rank))
		return;
	log_problem("a lock of rank %d is wanted under one of rank %d: see runtime/base/lock.h",
		    rank, 63 - __builtin_clzll(held_ranks));
	abort();
}

__attribute__((visibility("default"))) void coclNoteLock(enum lock_rank rank, bool is_held)
{
	uint64_t bit = UINT64_C(1) << rank;

	held_ranks = is_held ? held_ranks | bit : held_ranks & ~bit;
}
