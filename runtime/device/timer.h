/* From the processor's cycle counter, which kernels on a CPU read, to the time of day. */
#ifndef COCL_RUNTIME_DEVICE_TIMER_H
#define COCL_RUNTIME_DEVICE_TIMER_H

#include "translate/launch.h"

/* The counter and a clock, read together. */
struct timer_sample {
	uint64_t cycles;
	uint64_t nanoseconds;
};

struct timer_sample timer_take_sample(void);

/* Measure the counter against the clock since START. This waits if that is too short a time. */
struct launch_timer timer_calibrate(struct timer_sample start, uint32_t *megahertz);

#endif
