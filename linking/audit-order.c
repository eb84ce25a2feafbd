/*
 * The dependencies between files, their cycles, and a link order.
 *
 * GNU ld passes over the files once, taking from each archive the members that define what is
 * undefined so far. So a file goes before those that it needs, and a cycle is repeated until a
 * chain of needs that starts at any of its members has reached its end.
 */
#include <stdlib.h>
#include <string.h>

#include "linking/audit-set.h"

/* One member needs another. Both are indexes of the set's members. */
struct need {
	uint32_t from;
	uint32_t to;
};

struct graph {
	const struct audit_set *set;
	struct audit *audit;
	size_t size;	    /* the number of files */
	uint32_t *edges;    /* for each pair of files, 1 + the index of its dependency, or 0 */
	bool *reaches;	    /* for each pair of files */
	bool *is_placed;    /* for each file */
	size_t *place;	    /* for each file of the cycle being placed, where it first comes */
	size_t *first_need; /* for each member, where its needs start; and where they all end */
	struct buffer needs;
	struct buffer dependencies;
	struct buffer cycles;
	struct buffer order;
	struct arena arena;
};

static size_t pair(const struct graph *graph, size_t from, size_t to)
{
	return from * graph->size + to;
}

static bool are_in_one_cycle(const struct graph *graph, size_t left, size_t right)
{
	return graph->reaches[pair(graph, left, right)] && graph->reaches[pair(graph, right, left)];
}

/* Lower is better: prefer a definition that adds no dependency, then a strong one. */
static int rank_provider(const struct graph *graph, size_t file, const struct mention *definition)
{
	if (set_member_is_loose(definition->member) || definition->member->file == file)
		return 0;
	if (graph->edges[pair(graph, file, definition->member->file)])
		return 1;
	return definition->is_strong ? 2 : 3;
}

static const struct set_member *choose_provider(const struct graph *graph, size_t file,
						const struct set_symbol *symbol)
{
	const struct mention *best = symbol->definitions.first;

	for (const struct mention *at = best->next; at; at = at->next)
		if (rank_provider(graph, file, at) < rank_provider(graph, file, best))
			best = at;
	return best->member;
}

static void add_dependency(struct graph *graph, size_t from, size_t to, const char *symbol)
{
	struct dependency fresh = { graph->audit->files[from], graph->audit->files[to], symbol, 0,
				    false };
	uint32_t *edge = &graph->edges[pair(graph, from, to)];

	if (!*edge) {
		buffer_add(&graph->dependencies, &fresh, sizeof fresh);
		*edge = graph->dependencies.size / sizeof fresh;
	}
	if (!graph->dependencies.failed)
		((struct dependency *)graph->dependencies.data)[*edge - 1].symbol_count++;
}

static void add_symbol(struct graph *graph, const struct set_symbol *symbol)
{
	const struct set_member *provider = NULL;
	size_t file = SIZE_MAX;

	for (const struct mention *at = symbol->needs.first; at; at = at->next) {
		if (at->member->file != file) {
			file = at->member->file;
			provider = choose_provider(graph, file, symbol);
			if (provider->file != file)
				add_dependency(graph, file, provider->file, symbol->name);
		}

		struct need need = { at->member - graph->set->members,
				     provider - graph->set->members };
		buffer_add(&graph->needs, &need, sizeof need);
		if (!set_member_is_loose(provider))
			graph->reaches[pair(graph, file, provider->file)] = true;
	}
}

/* Symbols with one definition go first, so that a choice among several adds no needless cycle. */
static void add_symbols(struct graph *graph, bool with_choice)
{
	for (size_t i = 0; i < graph->set->symbol_count; i++) {
		const struct set_symbol *symbol = graph->set->symbols[i];
		const struct mention *first = symbol->definitions.first;

		if (first && (first->next != NULL) == with_choice)
			add_symbol(graph, symbol);
	}
}

/* Warshall's transitive closure. */
static void close_reach(struct graph *graph)
{
	for (size_t via = 0; via < graph->size; via++) {
		const bool *onward = &graph->reaches[pair(graph, via, 0)];

		graph->reaches[pair(graph, via, via)] = true;
		for (size_t from = 0; from < graph->size; from++) {
			bool *row = &graph->reaches[pair(graph, from, 0)];

			for (size_t to = 0; row[via] && to < graph->size; to++)
				row[to] |= onward[to];
		}
	}
}

static void mark_cycles(struct graph *graph)
{
	struct dependency *dependencies = (struct dependency *)graph->dependencies.data;

	for (size_t from = 0; from < graph->size; from++)
		for (size_t to = 0; to < graph->size; to++)
			if (graph->edges[pair(graph, from, to)] &&
			    are_in_one_cycle(graph, from, to))
				dependencies[graph->edges[pair(graph, from, to)] - 1].is_in_cycle =
					true;
}

static int compare_needs(const void *left_item, const void *right_item)
{
	const struct need *left = left_item, *right = right_item;

	if (left->from != right->from)
		return left->from < right->from ? -1 : 1;
	return (left->to > right->to) - (left->to < right->to);
}

/* Keep the needs that stay inside a cycle, each once, by the member that has them. */
static void index_needs(struct graph *graph)
{
	const struct set_member *members = graph->set->members;
	struct need *needs = (struct need *)graph->needs.data;
	size_t count = graph->needs.size / sizeof *needs, kept = 0;

	if (count > 0)
		qsort(needs, count, sizeof *needs, compare_needs);
	for (size_t i = 0; i < count; i++) {
		if (!are_in_one_cycle(graph, members[needs[i].from].file,
				      members[needs[i].to].file) ||
		    (kept > 0 && compare_needs(&needs[i], &needs[kept - 1]) == 0))
			continue;
		needs[kept++] = needs[i];
		graph->first_need[needs[i].from + 1]++;
	}
	for (size_t i = 0; i < graph->audit->member_count; i++)
		graph->first_need[i + 1] += graph->first_need[i];
}

/*
 * If a client needs only member START, how far into the repeated cycle does ld get its last member?
 * TAKEN_AT has room for a place for each member.
 */
static size_t follow_needs(struct graph *graph, size_t start, size_t cycle_size, size_t *taken_at)
{
	const struct set_member *members = graph->set->members;
	const struct need *needs = (const struct need *)graph->needs.data;
	struct buffer queue = { 0 };
	size_t last = 0;

	memset(taken_at, 0xff, graph->audit->member_count * sizeof *taken_at);
	taken_at[start] = graph->place[members[start].file];
	buffer_add(&queue, &start, sizeof start);
	for (size_t head = 0; head < queue.size / sizeof start; head++) {
		size_t from = ((const size_t *)queue.data)[head];

		for (size_t i = graph->first_need[from]; i < graph->first_need[from + 1]; i++) {
			size_t to = needs[i].to;
			size_t ahead = graph->place[members[to].file] + cycle_size -
				       graph->place[members[from].file];
			size_t arrival = taken_at[from] + ahead % cycle_size;

			if (arrival < taken_at[to]) {
				taken_at[to] = arrival;
				buffer_add(&queue, &to, sizeof to);
			}
		}
	}
	for (size_t i = 0; i < queue.size / sizeof start; i++)
		last = MAX(last, taken_at[((const size_t *)queue.data)[i]]);
	graph->order.failed |= queue.failed;
	buffer_release(&queue);
	return last;
}

static void repeat_cycle(struct graph *graph, size_t file, const struct cycle *cycle)
{
	size_t *taken_at =
		arena_allocate(&graph->arena, graph->audit->member_count, sizeof(size_t));
	size_t last = 0;

	graph->order.failed |= !taken_at;
	for (size_t i = 0; taken_at && i < graph->audit->member_count; i++) {
		if (are_in_one_cycle(graph, file, graph->set->members[i].file)) {
			size_t end = follow_needs(graph, i, cycle->file_count, taken_at);

			last = MAX(last, end);
		}
	}
	for (size_t i = cycle->file_count; i <= last; i++)
		buffer_add(&graph->order, &cycle->files[i % cycle->file_count], sizeof(char *));
	buffer_add(&graph->cycles, cycle, sizeof *cycle);
}

/* Place a file, with any others of its cycle. */
static void place_file(struct graph *graph, size_t file)
{
	struct cycle cycle = { 0 };
	size_t start = graph->order.size;

	for (size_t i = 0; i < graph->size; i++) {
		if (!are_in_one_cycle(graph, file, i))
			continue;
		graph->is_placed[i] = true;
		graph->place[i] = cycle.file_count++;
		buffer_add(&graph->order, &graph->audit->files[i], sizeof(char *));
	}
	if (cycle.file_count < 2 || graph->order.failed)
		return;
	cycle.files = (void *)arena_copy(&graph->audit->arena, graph->order.data + start,
					 graph->order.size - start);
	graph->order.failed |= !cycle.files;
	if (cycle.files)
		repeat_cycle(graph, file, &cycle);
}

/* Those that need a file go before it; apart from that, the order given is kept. */
static void place_after_clients(struct graph *graph, size_t file)
{
	for (size_t i = 0; i < graph->size; i++)
		if (!graph->is_placed[i] && graph->reaches[pair(graph, i, file)] &&
		    !graph->reaches[pair(graph, file, i)])
			place_after_clients(graph, i);
	place_file(graph, file);
}

static void place_files(struct graph *graph)
{
	for (size_t i = 0; i < graph->audit->member_count; i++)
		if (set_member_is_loose(&graph->set->members[i]))
			place_file(graph, graph->set->members[i].file);
	for (size_t i = 0; i < graph->size; i++)
		if (!graph->is_placed[i])
			place_after_clients(graph, i);
}

static bool build_order(struct graph *graph)
{
	struct arena *arena = &graph->arena;

	graph->edges = arena_allocate(arena, graph->size * graph->size, sizeof *graph->edges);
	graph->reaches = arena_allocate(arena, graph->size * graph->size, sizeof *graph->reaches);
	graph->is_placed = arena_allocate(arena, graph->size, sizeof *graph->is_placed);
	graph->place = arena_allocate(arena, graph->size, sizeof *graph->place);
	graph->first_need = arena_allocate(arena, graph->audit->member_count + 1, sizeof(size_t));
	if (!graph->edges || !graph->reaches || !graph->is_placed || !graph->place ||
	    !graph->first_need)
		return false;

	add_symbols(graph, false);
	add_symbols(graph, true);
	if (graph->needs.failed || graph->dependencies.failed)
		return false;
	close_reach(graph);
	mark_cycles(graph);
	index_needs(graph);
	place_files(graph);
	return true;
}

bool audit_find_order(const struct audit_set *set)
{
	struct audit *audit = set->audit;
	struct graph graph = { .set = set, .audit = audit, .size = audit->file_count };
	bool ok = build_order(&graph);

	audit->dependency_count = graph.dependencies.size / sizeof *audit->dependencies;
	audit->dependencies = list_keep(&graph.dependencies, &audit->arena);
	audit->cycle_count = graph.cycles.size / sizeof *audit->cycles;
	audit->cycles = list_keep(&graph.cycles, &audit->arena);
	audit->order_count = graph.order.size / sizeof *audit->order;
	audit->order = list_keep(&graph.order, &audit->arena);
	buffer_release(&graph.needs);
	arena_release(&graph.arena);
	return ok && audit->dependencies && audit->cycles && audit->order;
}
