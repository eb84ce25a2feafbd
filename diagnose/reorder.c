/* Order libraries so that each comes before those that it needs, and group those in a cycle. */
#include "diagnose/inquiry.h"
#include "linking/order.h"

struct node {
	struct vertex vertex; /* first, so that a vertex leads to its node */
	const struct step *step;
	const struct link_input *input; /* its first file */
	bool is_movable;
	bool is_added;
};

struct graph {
	struct inquiry *inquiry;
	struct node **by_position; /* of each input */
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

	graph->by_position = zone_allocate(inputs->count, sizeof *graph->by_position);
	FOR_EACH (input, inputs) {
		if (!node || node->step != input->step) {
			node = ZONE_NEW(struct node);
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
	FOR_EACH (known, &from->vertex.needs)
		if (known == &to->vertex)
			return;
	ZONE_ADD(&from->vertex.needs, &to->vertex);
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
static void emit_component(struct graph *graph, const struct vertices *component)
{
	struct inquiry *inquiry = graph->inquiry;
	struct words words = { 0 };

	FOR_EACH (vertex, component) {
		const struct node *node = (const struct node *)vertex;

		ZONE_ADD(&words, word_at_end(graph, node));
		if (!node->is_added)
			graph->can_edit &=
				command_replace(&inquiry->corrected, node->step->word, NULL);
	}

	if (words.count > 1 && !inquiry->link->ignores_order && !inquiry->line->last_mode.group &&
	    inquiry->corrected.driver != DRIVER_NVCC) {
		if (!graph->result->cycle.count)
			graph->result->cycle = words;
		words_splice(&words, 0, 0, WORDS("--start-group"));
		ZONE_ADD(&words, "--end-group");
	}
	words_splice(&graph->result->moved, 0, 0, &words);
}

bool reorder(struct inquiry *inquiry, const struct steps *misplaced, const struct steps *added,
	     struct reordering *result)
{
	struct graph graph = { .inquiry = inquiry, .result = result, .can_edit = true };
	struct order order = { 0 };

	*result = (struct reordering){ 0 };
	add_nodes(&graph, added);
	add_edges(&graph);
	for (size_t i = inquiry->ideal->inputs.count; i--;) {
		struct node *node = graph.by_position[i];

		if (node->is_movable && (node->is_added || has_step(misplaced, node->step)))
			order_visit(&order, &node->vertex);
	}
	FOR_EACH (component, &order.components)
		emit_component(&graph, component);
	command_append(&inquiry->corrected, &result->moved);
	return graph.can_edit && result->moved.count > 0;
}
