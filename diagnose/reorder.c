/*
 * Order libraries so that each comes before those that it needs. Libraries that need each other are
 * the strongly connected components of that graph (Tarjan, "Depth-first search and linear graph
 * algorithms", 1972), and each such set becomes a group.
 */
#include "diagnose/inquiry.h"

struct node {
	const struct step *step;
	const struct link_input *input; /* its first file */
	bool is_movable;
	bool is_added;
	bool is_stacked;
	size_t number; /* in the order of visits, from 1 */
	size_t lowest;
	LIST_OF(struct node *); /* those that it needs */
};

struct nodes {
	LIST_OF(struct node *);
};

struct graph {
	struct inquiry *inquiry;
	struct node **by_position; /* of each input */
	struct nodes stack;
	size_t visit_count;
	struct reordering *result;
	bool can_edit;
};

static bool has_step(const struct steps *steps, const struct step *step)
{
	FOR_EACH (other, steps)
		if (other == step)
			return true;
	return false;
}

static bool depends_on_position(const struct inquiry *inquiry, const struct link_input *input)
{
	if (!input->binary || !input->step->is_users || inquiry->link->ignores_order)
		return false;
	if (input->binary->content == CONTENT_ARCHIVE)
		return !input->mode.is_whole;
	return input->binary->content == CONTENT_SHARED && input->mode.as_needed &&
	       inquiry->line->linker == LINKER_GNU;
}

static void add_nodes(struct graph *graph, const struct steps *added)
{
	const struct link_inputs *inputs = &graph->inquiry->ideal->inputs;
	struct node *node = NULL;

	graph->by_position = pool_allocate(inputs->count, sizeof *graph->by_position);
	FOR_EACH (input, inputs) {
		if (!node || node->step != input->step) {
			node = POOL_NEW(struct node);
			node->step = input->step;
			node->input = input;
			node->is_added = has_step(added, input->step);
		}
		node->is_movable |= node->is_added || depends_on_position(graph->inquiry, input);
		graph->by_position[input->position] = node;
	}
}

static void add_edge(struct node *from, struct node *to)
{
	if (from == to || !to->is_movable)
		return;
	FOR_EACH (known, from)
		if (known == to)
			return;
	LIST_ADD(from, to);
}

static void add_edges(struct graph *graph)
{
	const struct link *link = graph->inquiry->ideal;

	FOR_EACH (part, &link->loaded) {
		struct node *from = graph->by_position[part.input->position];

		for (size_t i = 0; from->is_movable && i < part.unit->object.symbol_count; i++) {
			const struct symbol *import = &part.unit->object.symbols[i];
			const struct link_symbol *symbol = symbol_is_strong_import(import)
								   ? link_find(link, import->name)
								   : NULL;

			if (symbol && symbol->definer.input)
				add_edge(from, graph->by_position[symbol->definer.input->position]);
		}
	}
}

/* The word that finds the same file at the end of the command, where -Bstatic may be over. */
static const char *word_at_end(const struct graph *graph, const struct node *node)
{
	const struct link_line *line = graph->inquiry->line;
	const struct link_input *input = node->input;

	if (!text_starts(node->step->word, "-l") || input->named_by ||
	    node->step->mode.is_static == line->last_mode.is_static)
		return node->step->word;
	return text_format("-l:%s", path_name(input->binary->path));
}

/* Components are found last first, so each goes before the ones that are there. */
static void emit_component(struct graph *graph, const struct node *root)
{
	struct inquiry *inquiry = graph->inquiry;
	struct words words = { 0 };
	struct node *node;

	do {
		node = graph->stack.items[--graph->stack.count];
		node->is_stacked = false;
		words_splice(&words, 0, 0, WORDS(word_at_end(graph, node)));
		if (!node->is_added)
			graph->can_edit &=
				command_replace(&inquiry->corrected, node->step->word, NULL);
	} while (node != root);

	if (words.count > 1 && !inquiry->link->ignores_order && !inquiry->line->last_mode.group &&
	    inquiry->corrected.driver != DRIVER_NVCC) {
		if (!graph->result->cycle.count)
			graph->result->cycle = words;
		words_splice(&words, 0, 0, WORDS("--start-group"));
		LIST_ADD(&words, "--end-group");
	}
	words_splice(&graph->result->moved, 0, 0, &words);
}

static void visit(struct graph *graph, struct node *node)
{
	node->number = node->lowest = ++graph->visit_count;
	node->is_stacked = true;
	LIST_ADD(&graph->stack, node);
	FOR_EACH (needed, node) {
		if (!needed->number)
			visit(graph, needed);
		if (needed->is_stacked)
			node->lowest = MIN(node->lowest, needed->lowest);
	}
	if (node->lowest == node->number)
		emit_component(graph, node);
}

bool reorder(struct inquiry *inquiry, const struct steps *misplaced, const struct steps *added,
	     struct reordering *result)
{
	struct graph graph = { .inquiry = inquiry, .result = result, .can_edit = true };

	*result = (struct reordering){ 0 };
	add_nodes(&graph, added);
	add_edges(&graph);
	for (size_t i = inquiry->ideal->inputs.count; i--;) {
		struct node *node = graph.by_position[i];

		if (node->is_movable && !node->number &&
		    (node->is_added || has_step(misplaced, node->step)))
			visit(&graph, node);
	}
	command_append(&inquiry->corrected, &result->moved);
	return graph.can_edit && result->moved.count > 0;
}
