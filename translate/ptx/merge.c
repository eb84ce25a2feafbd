/*
 * What ptx_link gives suits only our parser. So number each part's source files apart, link, parse
 * the result, and write out what the parser kept, under a header that admits every part.
 *
 * Line numbers stay. The debugging sections go: DWARF holds offsets into its own module's sections
 * and the labels of functions that may be dropped.
 */
#include "translate/ptx/merge.h"

#include <inttypes.h>
#include <string.h>

#include "translate/ptx/parse.h"

enum {
	FILE_NUMBER_LIMIT = 1 << 24
};

struct merger {
	struct ptx_module module; /* each part's header in turn, then all that was linked */
	const struct ptx_text *parts;
	size_t count;
	struct ptx_text *renumbered;
	uint32_t version;
	uint32_t architecture;
	const char *target;
	const char *texture_mode;
	uint64_t first_file; /* of the part being read */
	uint64_t next_file;
	struct buffer part;
	struct buffer files;
	struct buffer linked;
	struct buffer *out;
};

/* sm_90a admits more than sm_90, and sm_100a more than sm_100f. */
static int rank_suffix(const char *target)
{
	char last = target[strlen(target) - 1];

	return last == 'a' ? 2 : last == 'f';
}

static void raise_header(struct merger *merger)
{
	const struct ptx_module *module = &merger->module;
	uint32_t architecture = module->layout.architecture;

	if (!module->target)
		fail_at(&merger->module.translation, 0, "an input's .target names no architecture");
	merger->version = MAX(merger->version, module->version);
	merger->texture_mode = merger->texture_mode ?: module->texture_mode;
	if (!merger->target || architecture > merger->architecture ||
	    (architecture == merger->architecture &&
	     rank_suffix(module->target) > rank_suffix(merger->target))) {
		merger->architecture = architecture;
		merger->target = module->target;
	}
}

/* Copy a .file, or a .loc without the function that it was inlined from, which is in a section. */
static void renumber_position(struct merger *merger, struct lexer lexer, struct buffer *out)
{
	bool is_file = lexer_sees(&lexer, ".file");

	lexer_advance(&lexer);
	if (lexer.token.kind != TOKEN_NUMBER)
		return;

	uint64_t number = merger->first_file + parse_count(&lexer, FILE_NUMBER_LIMIT);

	merger->next_file = MAX(merger->next_file, number + 1);
	buffer_printf(out, "%s %" PRIu64, is_file ? ".file" : ".loc", number);
	while (lexer.token.kind == TOKEN_NUMBER || lexer.token.kind == TOKEN_STRING ||
	       (is_file && lexer_sees(&lexer, ","))) {
		buffer_add_text(out, " ");
		buffer_add(out, lexer.token.start, lexer.token.length);
		lexer_advance(&lexer);
	}
	buffer_add_text(out, is_file ? "\n" : " ");
}

/* Each line keeps its number, for messages. */
static struct ptx_text renumber_part(struct merger *merger, const struct ptx_text *text)
{
	struct buffer *part = &merger->part;
	const char *copied = text->data;
	struct lexer lexer;

	merger->module.target = NULL;
	parse_header(&merger->module, &lexer, text->data, text->size);
	raise_header(merger);
	merger->first_file = merger->next_file;
	buffer_truncate(part, 0);
	while (lexer.token.kind != TOKEN_END) {
		bool is_file = lexer_sees(&lexer, ".file");
		uint32_t line = lexer.token.line;

		if (!is_file && !lexer_sees(&lexer, ".loc")) {
			lexer_advance(&lexer);
			continue;
		}
		buffer_add(part, copied, lexer.token.start - copied);
		renumber_position(merger, lexer, is_file ? &merger->files : part);
		skip_annotation(&lexer);
		for (; line < lexer.token.line; line++)
			buffer_add_text(part, "\n");
		copied = lexer.token.start;
	}
	buffer_add(part, copied, lexer.end - copied);
	if (part->failed)
		fail_at(lexer.translation, 0, "out of memory");
	return (struct ptx_text){ translation_copy(lexer.translation, part->data, part->size),
				  part->size };
}

static void renumber_parts(void *data)
{
	struct merger *merger = data;

	merger->renumbered = NEW_ARRAY(&merger->module.translation, struct ptx_text, merger->count);
	for (size_t i = 0; i < merger->count; i++)
		merger->renumbered[i] = renumber_part(merger, &merger->parts[i]);
}

static void write_module(void *data)
{
	struct merger *merger = data;
	struct buffer *out = merger->out;

	if (merger->linked.failed || merger->files.failed)
		fail_at(&merger->module.translation, 0, "out of memory");
	parse_module(&merger->module, merger->linked.data, merger->linked.size);
	supply_functions(&merger->module);

	buffer_printf(out, ".version %u.%u\n.target %s", merger->version / 10, merger->version % 10,
		      merger->target);
	if (merger->texture_mode)
		buffer_printf(out, ", %s", merger->texture_mode);
	buffer_add_text(out, "\n.address_size 64\n\n");
	write_declarations(&merger->module, out);
	buffer_add_text(out, merger->files.data ?: "");
}

bool ptx_merge(const struct ptx_text *parts, size_t count, const char *path, struct buffer *out,
	       struct error *error)
{
	struct merger merger = { .module.translation = { .path = path, .scope.error = error },
				 .parts = parts,
				 .count = count,
				 .out = out };
	struct translation *translation = &merger.module.translation;

	if (!count)
		return error_set(error, path, 0, "no input has device code");
	/* A module that needs nothing keeps its debugging sections. */
	if (count == 1 && !may_need_supplied_functions(parts->data, parts->size)) {
		buffer_add(out, parts->data, parts->size);
		return true;
	}

	bool done = translation_run(translation, renumber_parts, &merger) &&
		    ptx_link(merger.renumbered, count, path, &merger.linked, error) &&
		    translation_run(translation, write_module, &merger);

	buffer_release(&merger.part);
	buffer_release(&merger.files);
	buffer_release(&merger.linked);
	arena_release(&translation->scope.arena);
	return done;
}
