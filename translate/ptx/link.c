/*
 * Join the modules' texts under one header, and rename the private names that clash.
 *
 *   before:  .global .b8 $str[3];         .global .b8 $str[9];
 *   after:   .global .b8 $str$link$0[3];  .global .b8 $str$link$1[9];
 *
 * The parser does the rest: a definition takes the place of declarations and of weak definitions,
 * and what stays undefined spoils only the kernels that use it.
 */
#include "translate/ptx/link.h"

#include <string.h>

#include "translate/ptx/lexer.h"
#include "translate/ptx/syntax.h"

struct part {
	const struct ptx_text *text;
	const char *after_header;
	struct map private_names;
};

struct linker {
	struct translation translation;
	struct part *parts;
	size_t count;
	struct map declared; /* by any part */
	struct map clashing; /* declared by more than one */
	struct map defined;  /* by any part, neither weakly nor privately */
	struct buffer *out;
	struct ptx_module module; /* the part being read: only its names are kept */
};

static void parse_part(void *data)
{
	struct linker *linker = data;
	const struct ptx_text *text = linker->parts[linker->count].text;

	parse_module(&linker->module, text->data, text->size);
}

/* Only a weak definition may be repeated. */
static void note_definition(struct linker *linker, const char *name, struct part *part)
{
	if (map_get_name(&linker->defined, name))
		fail_at(&linker->translation, 0, "%s is defined by more than one input", name);
	translation_bind(&linker->translation, &linker->defined, name, part);
}

static void note_names(void *data)
{
	struct linker *linker = data;
	struct translation *translation = &linker->translation;
	struct part *part = &linker->parts[linker->count];

	/* One header serves them all. */
	if (is_for_first_gpus(&linker->module))
		fail_at(translation, 0, "PTX for sm_%u cannot be linked",
			linker->module.layout.architecture);
	part->after_header = linker->module.after_header;
	FOR_EACH (symbol, &linker->module.symbols) {
		size_t length = strlen(symbol->name);
		const char *name = translation_copy(translation, symbol->name, length);
		bool is_known = map_get(&linker->declared, name, length);

		translation_bind(translation, is_known ? &linker->clashing : &linker->declared,
				 name, part);
		if (symbol->linkage == LINKAGE_PRIVATE)
			translation_bind(translation, &part->private_names, name, part);
		if (symbol->linkage == LINKAGE_PUBLIC && symbol->is_defined)
			note_definition(linker, name, part);
	}
}

static bool add_part(struct linker *linker, const struct ptx_text *text)
{
	linker->parts[linker->count].text = text;
	linker->module =
		(struct ptx_module){ .translation = { .path = linker->translation.path,
						      .scope.error =
							      linker->translation.scope.error } };

	bool done = translation_run(&linker->module.translation, parse_part, linker) &&
		    translation_run(&linker->translation, note_names, linker);

	arena_release(&linker->module.translation.scope.arena);
	linker->count++;
	return done;
}

static bool needs_renaming(const struct linker *linker, const struct part *part,
			   const struct token *token)
{
	return token->kind == TOKEN_WORD &&
	       map_get(&part->private_names, token->start, token->length) &&
	       map_get(&linker->clashing, token->start, token->length);
}

static void copy_part(struct linker *linker, size_t index)
{
	const struct part *part = &linker->parts[index];
	const char *end = part->text->data + part->text->size;
	const char *start = index ? part->after_header : part->text->data;
	struct lexer lexer;

	lexer_start(&lexer, &linker->translation, part->after_header, end - part->after_header, 1);
	for (; lexer.token.kind != TOKEN_END; lexer_advance(&lexer)) {
		if (!needs_renaming(linker, part, &lexer.token))
			continue;
		buffer_add(linker->out, start, lexer.next - start);
		buffer_printf(linker->out, "$link$%zu", index);
		start = lexer.next;
	}
	buffer_add(linker->out, start, end - start);
	buffer_add_text(linker->out, "\n");
}

static void copy_parts(void *data)
{
	struct linker *linker = data;

	for (size_t i = 0; i < linker->count; i++)
		copy_part(linker, i);
}

bool ptx_link(const struct ptx_text *parts, size_t count, const char *path, struct buffer *out,
	      struct error *error)
{
	struct linker linker = { .translation = { .path = path, .scope.error = error },
				 .out = out };

	linker.parts = arena_allocate(&linker.translation.scope.arena, count, sizeof *linker.parts);

	bool done = linker.parts || error_set(error, path, 0, "out of memory");

	for (size_t i = 0; done && i < count; i++)
		done = add_part(&linker, &parts[i]);
	done = done && translation_run(&linker.translation, copy_parts, &linker);
	arena_release(&linker.translation.scope.arena);
	return done;
}
