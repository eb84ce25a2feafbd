/* How a long job tells its caller of what happens on the way. */
#ifndef COCL_INVENTORY_REPORTER_H
#define COCL_INVENTORY_REPORTER_H

#include <stddef.h>

#include "lib/error.h"

/* Between `start` and `end`, the others may be called from any thread, or from a forked child. */
struct reporter {
	void (*warn)(const struct error *warning);
	void (*fail)(const struct error *error); /* a part failed, and the job goes on */
	void (*start)(size_t step_count);
	void (*step)(size_t number, const char *name); /* from 1 */
	void (*end)(void);
};

#endif
