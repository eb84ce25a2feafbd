/*
 * Write a long series of blocks as several functions, its sections. Many passes of LLVM and PoCL
 * take time quadratic in the size of a function, and with these they take time in proportion.
 *
 *   before:  v1 = ...; goto block9;  ...  block9: use(v1);
 *   after:   section0() { carried->v1 = ...; goto block9;  ...  block9: place = 1; goto leave; }
 *            section1() { switch (place) { case 1: goto block9; }  block9: use(carried->v1); }
 *
 * This works on the finished text of a function, so it serves every form. In that text a variable
 * that outlives its block is declared as "TYPE NAME = 0;", and a label starts its line.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "translate/emit/emitter.h"

enum {
	LONG_SERIES_BLOCKS = 600, /* a shorter one stays whole, since a section costs a call */
	SECTION_BLOCKS = 200,
};

/* A variable, or a label. */
struct word {
	const char *text;
	const char *type;	     /* of a variable */
	const struct section *owner; /* that defines a label, or first mentions a variable */
	const struct section *last_user;
	bool is_shared; /* with other sections, or with the rest of the function */
	uint32_t place; /* the number of a shared label */
};

typedef LIST(struct word *) word_list;

struct section {
	const char *start;
	const char *end;
	const struct series *series; /* NULL for text that stays in the function */
	word_list variables;	     /* that it mentions */
	word_list labels;	     /* that it defines */
	word_list targets;	     /* that it jumps to */
	uint32_t first_place;	     /* where its text starts; its labels follow */
	uint32_t end_place;
};

struct outline {
	struct emitter *emitter;
	const struct section_surroundings *surroundings;
	LIST(struct section *) sections;
	struct map variables;
	struct map labels;
	word_list all_variables;
	uint32_t place_count;
};

bool series_is_long(uint32_t block_count)
{
	return block_count > LONG_SERIES_BLOCKS;
}

bool loop_spans_sections(const struct loop *loop)
{
	return loop->latch->index - loop->header->index >= SECTION_BLOCKS;
}

void series_end(struct emitter *emitter, size_t start, struct stretch blocks)
{
	if (series_is_long(blocks.last - blocks.first + 1))
		APPEND(emitter->translation, &emitter->long_series,
		       (struct series){ start, emitter->out->size, blocks });
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static const char *next_line(const char *line)
{
	return strchr(line, '\n') + 1;
}

/*
 * A loop lies within one section, or else is made of whole ones. So a variable that only one
 * section mentions is dead whenever that is left.
 */
static bool starts_section(const struct kernel *kernel, uint32_t index, uint32_t blocks_so_far)
{
	const struct block *block = kernel->blocks.items[index];
	const struct block *before = kernel->blocks.items[index - 1];
	const struct loop *around = is_loop_header(block) ? block->loop->outer : block->loop;

	if ((is_loop_header(block) && loop_spans_sections(block->loop)) ||
	    (before->loop && before->loop->latch == before && loop_spans_sections(before->loop)))
		return true;
	return blocks_so_far >= SECTION_BLOCKS &&
	       (!around || around->synchronises || loop_spans_sections(around));
}

static void add_section(struct outline *outline, const char *start, const char *end,
			const struct series *series)
{
	struct section *section = NEW(outline->emitter->translation, struct section);

	*section = (struct section){ .start = start, .end = end, .series = series };
	APPEND(outline->emitter->translation, &outline->sections, section);
}

/* Some blocks have no text, so a cut may come later than the block that asks for it. */
static void cut_series(struct outline *outline, const struct series *series, const char *start,
		       const char *end)
{
	uint32_t first = series->blocks.first;
	uint32_t checked = first;

	for (const char *line = start; line < end; line = next_line(line)) {
		const char *text = line + strspn(line, "\t");
		bool cuts = false;

		if (!text_starts(text, "block") || text[word_length(text)] != ':')
			continue;
		for (uint32_t index = strtoul(text + strlen("block"), NULL, 10); checked < index;) {
			checked++;
			cuts |= starts_section(outline->emitter->kernel, checked, checked - first);
		}
		if (cuts) {
			add_section(outline, start, line, series);
			start = line;
			first = checked;
		}
	}
	add_section(outline, start, end, series);
}

static struct word *get_word(struct translation *translation, struct map *names, const char *text,
			     size_t length)
{
	struct word *word = map_get(names, text, length);

	if (!word) {
		word = NEW(translation, struct word);
		word->text = translation_copy(translation, text, length);
		translation_bind(translation, names, word->text, word);
	}
	return word;
}

/* The name that LINE declares as "TYPE NAME = 0;" at the top of the function, or NULL. */
static const char *declared_name(const char *line)
{
	size_t type_length = line[0] == '\t' ? word_length(line + 1) : 0;
	const char *name = line + type_length + 2;

	if (!type_length || name[-1] != ' ' || !word_length(name))
		return NULL;
	return text_starts(name + word_length(name), " = 0;\n") ? name : NULL;
}

static void find_variables(struct outline *outline, const char *text)
{
	struct translation *translation = outline->emitter->translation;

	for (const char *line = text; *line; line = next_line(line)) {
		const char *name = declared_name(line);
		struct word *variable;

		if (!name)
			continue;
		variable = get_word(translation, &outline->variables, name, word_length(name));
		variable->type = translation_copy(translation, line + 1, word_length(line + 1));
		/* Only values and masks are known to die within their section. */
		variable->is_shared = name[0] != 'v' && !text_starts(name, "waiting");
		APPEND(translation, &outline->all_variables, variable);
	}
}

/* NULL unless the word at TEXT is a variable, rather than a field of the same name. */
static struct word *variable_at(const struct outline *outline, const char *text, size_t length)
{
	if (text[-1] == '.' || (text[-1] == '>' && text[-2] == '-'))
		return NULL;
	return map_get(&outline->variables, text, length);
}

/* A return becomes a jump to a label in the function, which is named for it. */
static struct word *target_at(struct outline *outline, const char *text)
{
	struct translation *translation = outline->emitter->translation;
	const char *name = text + strlen("goto ");

	if (text_starts(text, "return") && word_length(text) == strlen("return")) {
		const char *result = text + strlen("return") + (text[strlen("return")] == ' ');

		name = translation_printf(translation, "return_%.*s", (int)word_length(result),
					  result);
	} else if (!text_starts(text, "goto ")) {
		return NULL;
	}
	return get_word(translation, &outline->labels, name, word_length(name));
}

static void note_use(struct translation *translation, const struct section *section,
		     word_list *list, struct word *word)
{
	if (word && word->last_user != section) {
		word->last_user = section;
		APPEND(translation, list, word);
	}
}

static void read_line(struct outline *outline, struct section *section, const char *line)
{
	struct translation *translation = outline->emitter->translation;
	const char *text = line + strspn(line, "\t");

	if (section->series && text[word_length(text)] == ':' && !text_starts(text, "default:")) {
		struct word *label =
			get_word(translation, &outline->labels, text, word_length(text));

		label->owner = section;
		APPEND(translation, &section->labels, label);
	}
	for (size_t length; *text != '\n'; text += MAX(length, 1)) {
		length = word_length(text);
		if (!length)
			continue;
		note_use(translation, section, &section->variables,
			 variable_at(outline, text, length));
		if (section->series)
			note_use(translation, section, &section->targets, target_at(outline, text));
	}
}

static void read_section(struct outline *outline, struct section *section)
{
	for (const char *line = section->start; line < section->end; line = next_line(line))
		if (!declared_name(line))
			read_line(outline, section, line);
	FOR_EACH (variable, &section->variables) {
		variable->is_shared |=
			variable->owner && (variable->owner->series || section->series);
		if (!variable->owner || section->series)
			variable->owner = section;
	}
}

static bool is_in_a_section(const struct word *variable)
{
	return variable->owner && variable->owner->series;
}

static void number_places(struct outline *outline)
{
	FOR_EACH (section, &outline->sections)
		FOR_EACH (target, &section->targets)
			target->is_shared |= target->owner != section;
	FOR_EACH (section, &outline->sections) {
		section->first_place = ++outline->place_count;
		FOR_EACH (label, &section->labels)
			if (label->is_shared)
				label->place = ++outline->place_count;
		section->end_place = outline->place_count + 1;
	}
}

static void copy_line(struct outline *outline, const struct section *section, const char *line)
{
	struct buffer *out = outline->emitter->out;
	const char *copied = line;

	for (size_t length; *line != '\n'; line += MAX(length, 1)) {
		length = word_length(line);

		const struct word *variable = length ? variable_at(outline, line, length) : NULL;
		bool is_carried = variable && variable->is_shared && is_in_a_section(variable);
		const struct word *target =
			section->series && *line == 'r' ? target_at(outline, line) : NULL;

		if (!is_carried && !target)
			continue;
		buffer_add(out, copied, line - copied);
		if (target)
			length = strcspn(line, ";");
		buffer_printf(out, target ? "goto %s" : "carried->%s",
			      target ? target->text : variable->text);
		copied = line + length;
	}
	buffer_add(out, copied, line + 1 - copied);
}

static void copy_text(struct outline *outline, const struct section *section)
{
	for (const char *line = section->start; line < section->end; line = next_line(line)) {
		const char *name = declared_name(line);

		if (!name ||
		    !is_in_a_section(map_get(&outline->variables, name, word_length(name))))
			copy_line(outline, section, line);
	}
}

static void emit_carried_type(const struct outline *outline)
{
	struct emitter *emitter = outline->emitter;

	emit_open(emitter, "struct %s_carried", emitter->entry);
	emit_line(emitter, "uint position;");
	FOR_EACH (variable, &outline->all_variables)
		if (variable->is_shared && is_in_a_section(variable))
			emit_line(emitter, "%s %s;", variable->type, variable->text);
	emitter->depth--;
	emit_line(emitter, "};\n");
}

static void emit_entrances(struct emitter *emitter, const struct section *section)
{
	FOR_EACH (variable, &section->variables)
		if (!variable->is_shared)
			emit_line(emitter, "%s %s = 0;", variable->type, variable->text);
	emit_open(emitter, "switch (place)");
	FOR_EACH (label, &section->labels)
		if (label->is_shared)
			emit_line(emitter, "case %u: goto %s;", label->place, label->text);
	emit_close(emitter);
}

/* The labels of the function itself get the places after those of all sections. */
static void emit_exits(struct outline *outline, const struct section *section)
{
	emit_line(outline->emitter, "place = %u; goto leave;", section->end_place);
	FOR_EACH (target, &section->targets) {
		if (target->owner == section)
			continue;
		if (!target->place)
			target->place = ++outline->place_count;
		emit_line(outline->emitter, "%s: place = %u; goto leave;", target->text,
			  target->place);
	}
}

/* It starts at a place, and returns the next. */
static void emit_section(struct outline *outline, uint32_t index)
{
	const struct section_surroundings *surroundings = outline->surroundings;
	const struct section *section = outline->sections.items[index];
	struct emitter *emitter = outline->emitter;

	emit_open(
		emitter,
		"OUT_OF_LINE uint %s_section%u(uint place, struct %s_carried *restrict carried,\n\t%s)",
		emitter->entry, index, emitter->entry, surroundings->parameters);
	surroundings->emit_constants(emitter);
	emit_entrances(emitter, section);
	copy_text(outline, section);
	emit_exits(outline, section);
	emit_line(emitter, "leave: carried->position = %s;", surroundings->position);
	emit_line(emitter, "return place;");
	emit_close(emitter);
	buffer_add_text(emitter->out, "\n");
}

static void emit_ways_out(struct emitter *emitter, const struct section *section, const void *mark)
{
	FOR_EACH (target, &section->targets) {
		if (target->owner || target->last_user == mark)
			continue;
		target->last_user = mark;
		if (text_starts(target->text, "return_"))
			emit_line(emitter, "if (place == %u) return %s;", target->place,
				  target->text + strlen("return_"));
		else
			emit_line(emitter, "if (place == %u) goto %s;", target->place,
				  target->text);
	}
}

/* In place of the sections from FIRST up to END, which are one series. */
static void emit_calls(struct outline *outline, uint32_t first, uint32_t end)
{
	const struct section_surroundings *surroundings = outline->surroundings;
	struct section *const *sections = outline->sections.items;
	struct emitter *emitter = outline->emitter;

	emit_open(emitter, "for (uint place = %u; place != %u;)", sections[first]->first_place,
		  sections[end - 1]->end_place);
	for (uint32_t i = first; i < end; i++)
		emit_line(emitter, "%sif (place < %u) place = %s_section%u(place, carried, %s);",
			  i > first ? "else " : "", sections[i]->end_place, emitter->entry, i,
			  surroundings->arguments);
	emit_line(emitter, "%s = carried->position;", surroundings->position);
	for (uint32_t i = first; i < end; i++)
		emit_ways_out(emitter, sections[i], sections[end]);
	emit_close(emitter);
}

/* Text that stays comes first and last. */
static void emit_function(struct outline *outline, const char *head)
{
	struct section *const *sections = outline->sections.items;
	struct emitter *emitter = outline->emitter;

	buffer_add(emitter->out, head, sections[0]->start - head);
	emitter->depth++;
	emit_line(emitter, "struct %s_carried all_carried = { 0 }, *carried = &all_carried;",
		  emitter->entry);
	for (uint32_t i = 0, start = 0; i < outline->sections.count; i++) {
		if (sections[i]->series)
			continue;
		if (i)
			emit_calls(outline, start, i);
		copy_text(outline, sections[i]);
		start = i + 1;
	}
	emitter->depth--;
}

void sections_split_off(struct emitter *emitter, size_t function_start,
			const struct section_surroundings *surroundings)
{
	struct outline outline = { .emitter = emitter, .surroundings = surroundings };
	struct buffer *out = emitter->out;

	if (!emitter->long_series.count || out->failed)
		return;

	const char *text = translation_copy(emitter->translation, out->data + function_start,
					    out->size - function_start);
	const char *rest = strstr(text, "{\n") + strlen("{\n");

	for (uint32_t i = 0; i < emitter->long_series.count; i++) {
		const struct series *series = &emitter->long_series.items[i];

		add_section(&outline, rest, text + (series->start - function_start), NULL);
		rest = text + (series->end - function_start);
		cut_series(&outline, series, text + (series->start - function_start), rest);
	}
	add_section(&outline, rest, rest + strlen(rest), NULL);
	find_variables(&outline, text);
	for (uint32_t i = 0; i < outline.sections.count; i++)
		read_section(&outline, outline.sections.items[i]);
	number_places(&outline);

	buffer_truncate(out, function_start);
	emit_carried_type(&outline);
	for (uint32_t i = 0; i < outline.sections.count; i++)
		if (outline.sections.items[i]->series)
			emit_section(&outline, i);
	emit_function(&outline, text);
}
