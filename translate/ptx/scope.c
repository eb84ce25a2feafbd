/* What a name means where it is used. */
#include <stdlib.h>
#include <string.h>

#include "translate/ptx/parse.h"

enum {
	STEM_LIMIT = 1024
};

/* A name such as %r12.y, taken apart. */
struct wanted_name {
	const char *text;
	size_t length; /* without the element */
	int element;
	char range_key[STEM_LIMIT + 1];
	size_t range_key_length; /* 0 if it ends in no number */
	uint64_t number;
};

const char *symbol_key(struct translation *translation, const struct symbol *symbol)
{
	if (is_variable_in(symbol, SPACE_REG) && symbol->variable.register_count)
		return translation_printf(translation, "%s<", symbol->name);
	return symbol->name;
}

int element_of_name(const char *name)
{
	static const char letters[] = "xyzwrgba";
	const char *dot = strchr(name, '.');
	const char *letter = dot && dot[1] && !dot[2] ? strchr(letters, dot[1]) : NULL;

	return letter ? (int)(letter - letters) % 4 : -1;
}

static void take_apart(struct wanted_name *wanted, const char *name)
{
	wanted->text = name;
	wanted->element = element_of_name(name);
	wanted->length = strlen(name) - (wanted->element < 0 ? 0 : strlen(".x"));
	wanted->range_key_length = 0;

	size_t stem = wanted->length;

	while (stem && name[stem - 1] >= '0' && name[stem - 1] <= '9')
		stem--;
	if (stem == wanted->length || stem > STEM_LIMIT)
		return;
	memcpy(wanted->range_key, name, stem);
	wanted->range_key[stem] = '<';
	wanted->range_key_length = stem + 1;
	wanted->number = strtoull(name + stem, NULL, 10);
}

static bool is_visible(const struct symbol *symbol, const struct statement *statement)
{
	if (!statement || symbol->index < statement->places_before)
		return true;
	return symbol->kind != SYMBOL_VARIABLE && statement->opcode &&
	       !strncmp(statement->opcode, "br", 2) && strncmp(statement->opcode, "brev", 4) != 0;
}

/* STATEMENT is NULL for the module's names, which all are visible. */
static const struct symbol *find_among(const struct map *names, const struct statement *statement,
				       const struct wanted_name *wanted, uint32_t *place)
{
	const struct symbol *symbol = map_get(names, wanted->text, wanted->length);

	if (symbol && is_visible(symbol, statement))
		return symbol;
	if (!wanted->range_key_length)
		return NULL;
	symbol = map_get(names, wanted->range_key, wanted->range_key_length);
	if (!symbol || !is_visible(symbol, statement) ||
	    wanted->number >= symbol->variable.register_count)
		return NULL;
	*place = (uint32_t)wanted->number * symbol->variable.width;
	return symbol;
}

const struct symbol *find_symbol(const struct ptx_module *module, const struct statement *statement,
				 const char *name, uint32_t *place)
{
	const struct symbol *symbol = NULL;
	struct wanted_name wanted;

	take_apart(&wanted, name);
	*place = 0;
	for (const struct ptx_scope *scope = statement->scope; scope && !symbol;
	     scope = scope->outer)
		symbol = find_among(&scope->names, statement, &wanted, place);
	if (!symbol)
		symbol = find_among(&module->names, NULL, &wanted, place);
	if (wanted.element < 0)
		return symbol;
	if (!is_variable_in(symbol, SPACE_REG) || symbol->variable.width == 1 ||
	    wanted.element >= symbol->variable.width)
		return NULL;
	*place += (uint32_t)wanted.element;
	return symbol;
}
