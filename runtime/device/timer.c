#include "runtime/device/timer.h"

#include <time.h>
#include <x86intrin.h>

enum {
	SAMPLE_TRIES = 8,
	/* A sample is good to some 20 ns, so the rate is then good to one part in 100,000. */
	LEAST_NANOSECONDS = 2000000,
	TIMER_STEP = 16, /* as struct launch_timer has it */
};

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* The thread may be interrupted between the readings, so the closest of several count. */
struct timer_sample timer_take_sample(void)
{
	struct timer_sample best = { 0 };
	uint64_t least_gap = UINT64_MAX;

	for (int i = 0; i < SAMPLE_TRIES; i++) {
		uint64_t before = __rdtsc();
		uint64_t nanoseconds = read_clock(CLOCK_MONOTONIC);
		uint64_t gap = __rdtsc() - before;

		if (gap < least_gap) {
			least_gap = gap;
			best = (struct timer_sample){ before + gap / 2, nanoseconds };
		}
	}
	return best;
}

struct launch_timer timer_calibrate(struct timer_sample start, uint32_t *megahertz)
{
	struct timer_sample end;
	struct launch_timer timer;
	double cycles_a_nanosecond;

	do
		end = timer_take_sample();
	while (end.nanoseconds - start.nanoseconds < LEAST_NANOSECONDS);
	cycles_a_nanosecond =
		(double)(end.cycles - start.cycles) / (double)(end.nanoseconds - start.nanoseconds);
	*megahertz = (uint32_t)(1000 * cycles_a_nanosecond + 0.5);
	timer.scale = (uint64_t)(0x1p64 / TIMER_STEP / cycles_a_nanosecond);
	timer.offset = read_clock(CLOCK_REALTIME) -
		       TIMER_STEP * (uint64_t)((unsigned __int128)__rdtsc() * timer.scale >> 64);
	return timer;
}
