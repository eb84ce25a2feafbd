/* Graphs and their edges. Every edge is a full dependency, whatever its data. */
#include "runtime/graph/graph.h"
#include "runtime/cudart/export.h"
#include "runtime/submit/lifetime.h"

/* The program's arrays for a list of edges or nodes. With none, it asks only for their number. */
struct listing {
	const struct graph_node **from;
	const struct graph_node **to;
	uint64_t *edge_data;
	size_t *count; /* the room in them, and then how much was used */
	size_t found;
};

static struct listing listing_in(const struct graph_node **from, const struct graph_node **to,
				 uint64_t *edge_data, size_t *count)
{
	return (struct listing){ from, to, edge_data, count, 0 };
}

static bool is_whole(const struct listing *listing)
{
	return listing->count && (listing->from || !listing->edge_data);
}

static void list(struct listing *listing, const struct graph_node *from,
		 const struct graph_node *to)
{
	size_t index = listing->found++;

	if (!listing->from || index >= *listing->count)
		return;
	listing->from[index] = from;
	if (listing->to)
		listing->to[index] = to;
	if (listing->edge_data)
		listing->edge_data[index] = 0;
}

static cudaError_t finish(struct listing *listing)
{
	size_t found = listing->found;

	if (!listing->from) {
		*listing->count = found;
		return cudaSuccess;
	}
	while (listing->found < *listing->count)
		list(listing, NULL, NULL);
	*listing->count = MIN(found, *listing->count);
	return cudaSuccess;
}

static cudaError_t list_nodes(const struct graph *graph, struct listing listing, bool only_roots)
{
	TRY(listing.count ? graph_check(graph) : cudaErrorInvalidValue);
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (!only_roots || !graph->nodes.items[i]->dependencies.count)
			list(&listing, graph->nodes.items[i], NULL);
	return finish(&listing);
}

static cudaError_t list_edges(const struct graph *graph, struct listing listing)
{
	TRY(listing.count && !listing.from == !listing.to ? graph_check(graph)
							  : cudaErrorInvalidValue);
	FOR_EACH (node, &graph->nodes)
		FOR_EACH (earlier, &node->dependencies)
			list(&listing, earlier, node);
	return finish(&listing);
}

static cudaError_t list_neighbours(const struct graph_node *node, bool are_later,
				   struct listing listing)
{
	TRY(is_whole(&listing) ? graph_check_node(node) : cudaErrorInvalidValue);
	FOR_EACH (neighbour, are_later ? &node->dependents : &node->dependencies)
		list(&listing, neighbour, NULL);
	return finish(&listing);
}

static cudaError_t add_edge(struct graph_node *from, struct graph_node *to)
{
	if (from == to || graph_has_edge(from, to))
		return cudaErrorInvalidValue;
	return graph_add_edge(from, to) ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t remove_edge(struct graph_node *from, struct graph_node *to)
{
	return graph_remove_edge(from, to) ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t change_edges(const struct graph *graph, struct graph_node *const *from,
				struct graph_node *const *to, size_t count,
				cudaError_t (*change)(struct graph_node *from,
						      struct graph_node *to))
{
	TRY(!count || (from && to) ? graph_check(graph) : cudaErrorInvalidValue);
	for (size_t i = 0; i < count; i++) {
		TRY(graph_check_members(graph, &from[i], 1));
		TRY(graph_check_members(graph, &to[i], 1));
		TRY(change(from[i], to[i]));
	}
	return cudaSuccess;
}

static cudaError_t create(struct graph **graph, unsigned int flags)
{
	TRY(context_check());
	return graph && !flags ? graph_create(graph) : cudaErrorInvalidValue;
}

static cudaError_t clone_graph(struct graph **clone, const struct graph *original)
{
	TRY(graph_check(original));
	if (graph_has_conditions(original))
		return cudaErrorNotSupported;
	return clone ? graph_clone(original, clone) : cudaErrorInvalidValue;
}

static cudaError_t destroy(struct graph *graph)
{
	TRY(graph_check(graph));
	if (graph->is_borrowed)
		return cudaErrorInvalidValue;
	graph_destroy(graph);
	return cudaSuccess;
}

static cudaError_t destroy_node(struct graph_node *node)
{
	TRY(graph_check_node(node));
	graph_destroy_node(node);
	return cudaSuccess;
}

static cudaError_t find_in_clone(struct graph_node **node, const struct graph_node *original,
				 const struct graph *clone)
{
	TRY(graph_check_node(original));
	TRY(node ? graph_check(clone) : cudaErrorInvalidValue);
	*node = graph_find_clone(clone, original);
	return *node ? cudaSuccess : cudaErrorInvalidValue;
}

API_FUNCTION(cudaGraphCreate, (struct graph * *graph, unsigned int flags), create(graph, flags))

API_FUNCTION(cudaGraphClone, (struct graph * *clone, const struct graph *original),
	     clone_graph(clone, original))

API_FUNCTION(cudaGraphDestroy, (struct graph * graph), destroy(graph))

API_FUNCTION(cudaGraphDestroyNode, (struct graph_node * node), destroy_node(node))

API_FUNCTION(cudaGraphNodeFindInClone,
	     (struct graph_node * *node, const struct graph_node *original,
	      const struct graph *clone),
	     find_in_clone(node, original, clone))

API_FUNCTION(cudaGraphNodeGetType, (const struct graph_node *node, enum cudaGraphNodeType *type),
	     graph_check_node(node) ?: STORE(type, node->work.type))

API_FUNCTION(cudaGraphGetNodes,
	     (const struct graph *graph, const struct graph_node **nodes, size_t *count),
	     list_nodes(graph, listing_in(nodes, NULL, NULL, count), false))

API_FUNCTION(cudaGraphGetRootNodes,
	     (const struct graph *graph, const struct graph_node **nodes, size_t *count),
	     list_nodes(graph, listing_in(nodes, NULL, NULL, count), true))

/* CUDA 12 gave edge data to a second version of these, which has the plain name in CUDA 13. */

API_FUNCTION(cudaGraphGetEdges_cuda12,
	     (const struct graph *graph, const struct graph_node **from,
	      const struct graph_node **to, size_t *count),
	     list_edges(graph, listing_in(from, to, NULL, count)))

API_RENAMED(cudaGraphGetEdges, cudaGraphGetEdges_v2,
	    (const struct graph *graph, const struct graph_node **from,
	     const struct graph_node **to, uint64_t *edge_data, size_t *count),
	    list_edges(graph, listing_in(from, to, edge_data, count)))

#define API_NEIGHBOURS(name, are_later)                                                          \
	API_FUNCTION(                                                                            \
		name##_cuda12,                                                                   \
		(const struct graph_node *node, const struct graph_node **nodes, size_t *count), \
		list_neighbours(node, are_later, listing_in(nodes, NULL, NULL, count)))          \
	API_RENAMED(name, name##_v2,                                                             \
		    (const struct graph_node *node, const struct graph_node **nodes,             \
		     uint64_t *edge_data, size_t *count),                                        \
		    list_neighbours(node, are_later, listing_in(nodes, NULL, edge_data, count)))

API_NEIGHBOURS(cudaGraphNodeGetDependencies, false)
API_NEIGHBOURS(cudaGraphNodeGetDependentNodes, true)

#define API_EDGE_CHANGE(name, change)                                                           \
	API_FUNCTION(name##_cuda12,                                                             \
		     (const struct graph *graph, struct graph_node *const *from,                \
		      struct graph_node *const *to, size_t count),                              \
		     change_edges(graph, from, to, count, change))                              \
	API_RENAMED(name, name##_v2,                                                            \
		    (const struct graph *graph, struct graph_node *const *from,                 \
		     struct graph_node *const *to, const void *edge_data UNUSED, size_t count), \
		    change_edges(graph, from, to, count, change))

API_EDGE_CHANGE(cudaGraphAddDependencies, add_edge)
API_EDGE_CHANGE(cudaGraphRemoveDependencies, remove_edge)
