/*
 * The order in which files must be linked, given which needs which. Those that need each other form
 * one component, and have no order among themselves.
 */
#ifndef COCL_LINKING_ORDER_H
#define COCL_LINKING_ORDER_H

#include "lib/zone.h"

struct vertices {
	LIST_OF(struct vertex *);
};

/* Zero it first. */
struct vertex {
	struct vertices needs;
	const struct vertices *component; /* once it is visited; in the order of visits */

	/* Private. */
	size_t number; /* in the order of visits, from 1 */
	size_t lowest;
};

/* Zero it first. */
struct order {
	LIST(const struct vertices *) components; /* each after all that it needs */

	/* Private. */
	struct vertices stack;
	size_t visit_count;
};

/* Add the components of VERTEX and of all that it needs, unless they are there. */
void order_visit(struct order *order, struct vertex *vertex);

#endif
