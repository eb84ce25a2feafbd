#include "inventory/scripts.h"

#include <ctype.h>

#include "lib/scan.h"
#include "lib/text.h"
#include "rewrite/survey.h"

#define SCRIPT_NAMES "*.py *.jl *.rb *.lua *.pl *.pm *.R *.js"

/* Far more than any real path to a library. */
#define FOLDER_LIMIT 256

static bool is_quote(uint8_t byte)
{
	return byte == '"' || byte == '\'';
}

/* Whether NAME starts a string, or follows the folders that do. That leaves out most prose. */
static bool is_quoted(const uint8_t *start, const uint8_t *name)
{
	const uint8_t *limit = name - MIN(name - start, FOLDER_LIMIT);
	const uint8_t *before = name;

	if (before > limit && before[-1] == '/')
		while (before > limit && !is_quote(before[-1]) && !isspace(before[-1]))
			before--;
	return before > limit && is_quote(before[-1]);
}

static const struct api_library *find_file_name(const uint8_t *start, const uint8_t *end)
{
	for (const uint8_t *at = start; (at = scan_find(at, end, "lib", strlen("lib"))); at++) {
		const struct api_library *library = library_named_at(at, end);

		if (library && library_is_vital(library) && is_quoted(start, at))
			return library;
	}
	return NULL;
}

/* These take what follows -l, such as "cuda". */
static const struct api_library *find_link_name(const uint8_t *start, const uint8_t *end,
						const char *call)
{
	for (const uint8_t *at = start; (at = scan_find(at, end, call, strlen(call)));) {
		at += strlen(call);
		for (size_t family = 0; family < API_FAMILY_COUNT; family++) {
			const struct api_library *library = &api_libraries[family];
			size_t length = strlen(library->link_name);

			if ((size_t)(end - at) >= length + 2 && is_quote(at[0]) &&
			    memcmp(at + 1, library->link_name, length) == 0 &&
			    at[length + 1] == at[0] && library_is_vital(library))
				return library;
		}
	}
	return NULL;
}

/* A shell has no way to call a library: one that names it only looks for it, or installs it. */
static bool starts_interpreter(const struct mapped_file *file)
{
	const uint8_t *end = memchr(file->data, '\n', MIN(file->size, FOLDER_LIMIT));
	size_t length = end ? end - file->data : 0;

	return end && file_starts_with(file, "#!") && !memmem(file->data, length + 1, "sh\n", 3) &&
	       !memmem(file->data, length, "sh ", 3);
}

const struct api_library *script_find_library(const char *path)
{
	const struct api_library *library = NULL;
	struct mapped_file file;
	struct error ignored;

	if (file_map(&file, path, &ignored) &&
	    (text_fits(basename(path), SCRIPT_NAMES) || starts_interpreter(&file))) {
		const uint8_t *end = file.data + file.size;

		library = find_file_name(file.data, end);
		if (!library)
			library = find_link_name(file.data, end, "find_library(");
		if (!library)
			library = find_link_name(file.data, end, "dlopen(");
	}
	file_unmap(&file);
	return library;
}
