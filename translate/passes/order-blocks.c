/*
 * Find the loops, and put the blocks in an order in which every edge but a loop's back edge goes
 * forward and each loop's blocks lie together. Runs before SSA form.
 *
 * A loop is a strongly connected component; its inner loops are the components left when its header
 * is taken away. Each loop is given one preheader and one latch. One with several entries, which is
 * irreducible, is given a new header that picks among them:
 *
 *   before:  goto A;  ...  goto B;
 *   after:   entry = 0; goto H;  ...  entry = 1; goto H;  H: switch (entry) { A, B }
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

enum {
	LOOP_DEPTH_LIMIT = 100
};

/* For Tarjan's algorithm, without recursion. */
struct node {
	uint32_t region; /* the component that is being taken apart */
	uint32_t number; /* in the order of first visits, from 1 */
	uint32_t lowest;
	uint32_t next_edge;
	bool on_stack;
};

struct ordering {
	struct kernel *kernel;
	struct node *nodes;
	uint32_t node_count; /* blocks that are added meanwhile have none */
	uint32_t region_count;
	block_list order;
	bool changed;
};

typedef LIST(block_list) component_list;

static struct node *node_of(const struct ordering *ordering, const struct block *block)
{
	return &ordering->nodes[block->index];
}

static bool in_region(const struct ordering *ordering, const struct block *block, uint32_t region)
{
	return block->index < ordering->node_count && node_of(ordering, block)->region == region;
}

/* What is visited last comes first. That keeps the source's order, but lets threads end early. */
static struct block *successor_to_visit(const struct block *block, uint32_t edge)
{
	if (block->successor_count == 2 && !block->successors[0]->successor_count)
		return block->successors[1 - edge];
	return block->successors[edge];
}

static block_list pop_component(struct ordering *ordering, block_list *stack,
				const struct block *root)
{
	block_list component = { 0 };
	struct block *block;

	do {
		block = stack->items[--stack->count];
		node_of(ordering, block)->on_stack = false;
		APPEND(ordering->kernel->translation, &component, block);
	} while (block != root);
	return component;
}

/* The components of START's region, last first. Edges into START do not count. */
static component_list find_components(struct ordering *ordering, struct block *start)
{
	struct translation *translation = ordering->kernel->translation;
	uint32_t region = node_of(ordering, start)->region;
	component_list components = { 0 };
	block_list path = { 0 };
	block_list stack = { 0 };
	uint32_t visited = 0;

	APPEND(translation, &path, start);
	while (path.count) {
		struct block *block = path.items[path.count - 1];
		struct node *node = node_of(ordering, block);

		if (!node->number) {
			node->number = node->lowest = ++visited;
			node->on_stack = true;
			APPEND(translation, &stack, block);
		}
		if (node->next_edge == block->successor_count) {
			if (node->lowest == node->number)
				APPEND(translation, &components,
				       pop_component(ordering, &stack, block));
			path.count--;
			continue;
		}

		struct block *next = successor_to_visit(block, node->next_edge);
		bool counts = next != start && in_region(ordering, next, region);

		if (counts && !node_of(ordering, next)->number) {
			APPEND(translation, &path, next);
			continue;
		}
		if (counts && node_of(ordering, next)->on_stack)
			node->lowest = MIN(node->lowest, node_of(ordering, next)->lowest);
		node->next_edge++;
	}
	return components;
}

static struct builder start_new_block(struct kernel *kernel, const struct block *near)
{
	return (struct builder){ kernel, block_create(kernel), NULL, near->first->line };
}

static void add_dispatch_header(struct kernel *kernel, const block_list *entries)
{
	struct ir_register *choice = register_create(kernel, TYPE_U32);
	struct builder header = start_new_block(kernel, entries->items[0]);

	for (uint32_t i = 0; i < entries->count; i++) {
		struct block *entry = entries->items[i];

		FOR_EACH (predecessor, &entry->predecessors) {
			struct builder edge = start_new_block(kernel, entry);

			build_set(&edge, choice, build_constant(&edge, TYPE_U32, i));
			build_jump(&edge, header.block);
			block_redirect(predecessor, entry, edge.block);
		}
	}
	build_switch(&header, build_get(&header, choice), entries->items, entries->count);
}

static void add_preheader_and_latch(struct ordering *ordering, struct block *header,
				    uint32_t region)
{
	struct builder preheader = start_new_block(ordering->kernel, header);
	struct builder latch = start_new_block(ordering->kernel, header);

	build_jump(&preheader, header);
	build_jump(&latch, header);
	FOR_EACH (predecessor, &header->predecessors)
		block_redirect(predecessor, header,
			       in_region(ordering, predecessor, region) ? latch.block
									: preheader.block);
}

static bool has_preheader_and_latch(const struct block *header)
{
	FOR_EACH (predecessor, &header->predecessors)
		if (predecessor == header || predecessor->last->op != OP_JUMP)
			return false;
	return header->predecessors.count == 2;
}

static block_list find_entries(struct ordering *ordering, const block_list *component,
			       uint32_t region)
{
	block_list entries = { 0 };

	FOR_EACH (block, component) {
		bool entered = false;

		FOR_EACH (predecessor, &block->predecessors)
			entered |= !in_region(ordering, predecessor, region);
		if (entered)
			APPEND(ordering->kernel->translation, &entries, block);
	}
	return entries;
}

static void order_region(struct ordering *ordering, struct block *start, struct loop *loop,
			 uint32_t depth);

static void order_loop(struct ordering *ordering, const block_list *component, struct loop *outer,
		       uint32_t depth)
{
	struct translation *translation = ordering->kernel->translation;
	uint32_t region = ++ordering->region_count;

	if (depth > LOOP_DEPTH_LIMIT)
		fail_at(translation, component->items[0]->first->line,
			"loops are nested more than %d deep", LOOP_DEPTH_LIMIT);
	FOR_EACH (block, component)
		*node_of(ordering, block) = (struct node){ .region = region };

	block_list entries = find_entries(ordering, component, region);
	struct block *header = entries.items[0];

	if (entries.count > 1) {
		add_dispatch_header(ordering->kernel, &entries);
		ordering->changed = true;
	} else if (!has_preheader_and_latch(header)) {
		add_preheader_and_latch(ordering, header, region);
		ordering->changed = true;
	} else {
		struct loop *loop = NEW(translation, struct loop);

		*loop = (struct loop){ .outer = outer, .header = header };
		order_region(ordering, header, loop, depth);
		loop->latch = ordering->order.items[ordering->order.count - 1];
	}
}

static bool jumps_to_itself(const struct block *block)
{
	return (block->successor_count > 0 && block->successors[0] == block) ||
	       (block->successor_count > 1 && block->successors[1] == block);
}

static void order_region(struct ordering *ordering, struct block *start, struct loop *loop,
			 uint32_t depth)
{
	component_list components = find_components(ordering, start);

	for (uint32_t i = components.count; i--;) {
		struct block *block = components.items[i].items[0];

		if (components.items[i].count > 1 || jumps_to_itself(block)) {
			order_loop(ordering, &components.items[i], loop, depth + 1);
			continue;
		}
		block->loop = loop;
		APPEND(ordering->kernel->translation, &ordering->order, block);
	}
}

void order_blocks(struct kernel *kernel)
{
	struct ordering ordering;

	/* Each round mends the outermost loops that need it, and looks no deeper into them. */
	do {
		link_blocks(kernel);
		ordering = (struct ordering){
			.kernel = kernel,
			.nodes = NEW_ARRAY(kernel->translation, struct node, kernel->blocks.count),
			.node_count = kernel->blocks.count,
		};
		order_region(&ordering, kernel->blocks.items[0], NULL, 0);
	} while (ordering.changed);

	kernel->blocks = ordering.order;
	for (uint32_t i = 0; i < kernel->blocks.count; i++)
		kernel->blocks.items[i]->index = i;
	link_blocks(kernel);
}
