/* Tarjan, "Depth-first search and linear graph algorithms", 1972. */
#include "linking/order.h"

#include "lib/macros.h"

void order_visit(struct order *order, struct vertex *vertex)
{
	uint32_t height = order->stack.count;

	if (vertex->number)
		return;
	vertex->number = vertex->lowest = ++order->visit_count;
	ZONE_ADD(&order->stack, vertex);
	FOR_EACH (needed, &vertex->needs) {
		order_visit(order, needed);
		if (!needed->component)
			vertex->lowest = MIN(vertex->lowest, needed->lowest);
	}
	if (vertex->lowest != vertex->number)
		return;

	struct vertices *component = ZONE_NEW(struct vertices);
	for (uint32_t i = height; i < order->stack.count; i++) {
		order->stack.items[i]->component = component;
		ZONE_ADD(component, order->stack.items[i]);
	}
	order->stack.count = height;
	ZONE_ADD(&order->components, component);
}
