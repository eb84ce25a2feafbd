#include "translate/emit/library.h"

#include <pthread.h>
#include <string.h>

#include "lib/text.h"
#include "translate/emit/emitter.h"

enum {
	NAME_LIMIT = 80
};

/* abi/ and device/, as made by embed.awk. */
static const char library_text[] =
#include "translate/device.inc"
	;

struct item {
	const char *text;
	size_t length;
	const char *added_as; /* of an enum: one name for all its constants */
};

/* Built once, and never freed. */
static struct {
	pthread_once_t once;
	struct translation translation;
	struct error error;
	struct map items;
	bool ready;
} library = { .once = PTHREAD_ONCE_INIT };

struct gathering {
	struct translation *translation;
	struct map added;
	struct buffer *out;
};

static size_t name_length(const char *text)
{
	size_t length = 0;

	for (;; length++) {
		char lower = (char)(text[length] | 0x20);

		if (!(lower >= 'a' && lower <= 'z') &&
		    !(text[length] >= '0' && text[length] <= '9') && text[length] != '_' &&
		    text[length] != '$')
			return length;
	}
}

static const char *name_before(const char *end)
{
	while (name_length(end - 1))
		end--;
	return end;
}

/* The name that LINE defines, or NULL. Bodies are indented, and comments start with / or a space.
 */
static const char *defined_name(const char *line)
{
	const char *end = strchr(line, '\n');
	const char *parenthesis = memchr(line, '(', end - line);

	if (text_starts(line, "#define "))
		return line + strlen("#define ");
	if (text_starts(line, "struct ") && end[-1] == '{')
		return line + strlen("struct ");
	if (text_starts(line, "typedef ") || text_starts(line, "} "))
		return end[-1] == ';' ? name_before(end - 1) : NULL;
	return name_length(line) && parenthesis ? name_before(parenthesis) : NULL;
}

static const char *add_name(const char *name, struct item *item)
{
	name = translation_copy(&library.translation, name, name_length(name));
	translation_bind(&library.translation, &library.items, name, item);
	return name;
}

/* NAME is that of its first definition, or NULL. */
static void add_item(const char *text, size_t length, const char *name)
{
	struct item *item = NEW(&library.translation, struct item);

	*item = (struct item){ .text = text, .length = length };
	if (name)
		add_name(name, item);
	if (!text_starts(text, "enum "))
		return;
	for (const char *line = strchr(text, '\n') + 1; *line == '\t';
	     line = strchr(line, '\n') + 1)
		item->added_as = add_name(line + 1, item);
}

static void index_library(void *unused)
{
	const char *start = library_text;
	const char *name = NULL;
	int depth = 0;

	(void)unused;
	for (const char *line = library_text; *line; line = strchr(line, '\n') + 1) {
		depth += text_starts(line, "#if") + (line[0] == '{');
		depth -= text_starts(line, "#endif") + text_starts(line, "}\n");
		name = name ? name : defined_name(line);
		if (line[0] != '\n' || depth)
			continue;
		add_item(start, line + 1 - start, name);
		start = line + 1;
		name = NULL;
	}
}

static void prepare_library(void)
{
	library.translation = (struct translation){ .path = "cocl", .scope.error = &library.error };
	library.ready = translation_run(&library.translation, index_library, NULL);
}

static const struct item *find_with_ending(const char *name, size_t length, const char *ending)
{
	char key[NAME_LIMIT + sizeof "$V"];

	memcpy(key, name, length);
	memcpy(key + length, ending, sizeof "$V");
	return map_get_name(&library.items, key);
}

/* Find the item for NAME, and the type and width that its ending asks for. */
static const struct item *find_item(struct translation *translation, const char *name,
				    size_t length, struct template_arguments *arguments)
{
	const struct item *item = map_get(&library.items, name, length);
	const char *underscore = memrchr(name, '_', length);

	if (item || !underscore || length > NAME_LIMIT)
		return item;

	const char *type = underscore + 1;
	size_t type_length = strspn(type, "abcdefghijklmnopqrstuvwxyz");
	const char *width = type + type_length;

	for (enum type known = TYPE_U8; known <= TYPE_F64; known++)
		if (strlen(type_facts[known].opencl) == type_length &&
		    text_starts(type, type_facts[known].opencl))
			arguments->type = known;
	if (!arguments->type)
		return NULL;
	item = find_with_ending(name, width - name, "$N");
	item = item ? item : find_with_ending(name, type - name, "$V");
	if (item)
		arguments->width = translation_copy(translation, width, name + length - width);
	return item;
}

static void gather_from(struct gathering *gathering, const char *text);

static void gather_name(struct gathering *gathering, const char *name, size_t length)
{
	struct translation *translation = gathering->translation;
	struct template_arguments arguments = { 0 };

	if (map_get(&gathering->added, name, length))
		return;

	const struct item *item = find_item(translation, name, length, &arguments);

	if (!item || (item->added_as && map_get_name(&gathering->added, item->added_as)))
		return;
	translation_bind(translation, &gathering->added,
			 item->added_as ? item->added_as
					: translation_copy(translation, name, length),
			 gathering);

	const char *text =
		template_expand(translation, item->text, item->length, &arguments, gathering->out);

	/* What the item uses must come before it. */
	gather_from(gathering, text);
	buffer_add_text(gathering->out, text);
}

/* Such as 12 or v12. Most words are, and none of them names an item. */
static bool is_number_or_value(const char *text)
{
	text += *text == 'v';
	return *text >= '0' && *text <= '9';
}

static void gather_from(struct gathering *gathering, const char *text)
{
	while (*text) {
		size_t length = name_length(text);

		if (text_starts(text, "/*"))
			length = strstr(text, "*/") - text;
		else if (length && !is_number_or_value(text))
			gather_name(gathering, text, length);
		text += MAX(length, 1);
	}
}

void library_add_preamble(struct translation *translation, const char *text, struct buffer *out)
{
	struct gathering gathering = { .translation = translation, .out = out };

	pthread_once(&library.once, prepare_library);
	if (!library.ready)
		fail_at(translation, 0, "out of memory");
	gather_from(&gathering, "COCL_PRELUDE");
	gather_from(&gathering, text);
}
