/* Text, lists of words, and paths. What makes a new result needs a zone: see zone.h. */
#ifndef COCL_LIB_TEXT_H
#define COCL_LIB_TEXT_H

#include <string.h>

#include "lib/buffer.h"
#include "lib/zone.h"

struct words {
	LIST_OF(const char *);
};

char *text_copy(const char *text, size_t size);
const char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
const char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* The buffer's text. The buffer is released. */
char *text_take(struct buffer *buffer);

bool text_is(const char *text, const char *other);
bool text_ends(const char *text, const char *suffix);

static inline bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows PREFIX, or NULL if TEXT does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Whether TEXT fits one of the shell patterns, which are separated by spaces. */
bool text_fits(const char *text, const char *patterns);

/* TEXT up to the first of those characters. */
const char *text_until(const char *text, const char *stops);

const char *text_trim(const char *text, const char *characters);
const char *text_replace(const char *text, const char *old, const char *replacement);

/* At most LIMIT bytes of TEXT, with "..." for the rest. */
const char *text_shorten(const char *text, size_t limit);

/* Drop colours and other control characters, end lines with LF, and make quotes plain. In place. */
char *text_strip_controls(char *text, size_t size);

/* The pieces between separators, less the empty ones. */
struct words words_split(const char *text, const char *separators);

/* The words of a response file or a shell command: quotes and backslashes count, nothing else. */
struct words words_parse(const char *text);

void words_add_all(struct words *words, const struct words *more);
void words_add_new(struct words *words, const char *word);
bool words_have(const struct words *words, const char *word);

/* Put MORE, which may be NULL, in place of COUNT words from INDEX on. Copies are not affected. */
void words_splice(struct words *words, size_t index, size_t count, const struct words *more);

const char *words_join(const struct words *words, const char *separator);

/* "a, b and c", or "a, b and 7 more" when there are more than LIMIT. */
const char *words_in_prose(const struct words *words, size_t limit);

/* A line that a POSIX shell reads back as those words. */
const char *words_for_shell(const struct words *words);

#define WORDS(...)                                                        \
	(&(const struct words){ .items = (const char *[]){ __VA_ARGS__ }, \
				.count = ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })) })

const char *path_name(const char *path);
const char *path_folder(const char *path);
const char *path_join(const char *folder, const char *name);
bool path_exists(const char *path);
bool path_is_file(const char *path);
bool path_is_same(const char *path, const char *other);

/* With no links and no "..", or PATH itself if it is not there. */
const char *path_resolve(const char *path);

/* The same, but relative if it is under the working folder. */
const char *path_resolve_briefly(const char *path);

/* Where the shell would find a command, or NULL. */
const char *path_of_command(const char *name);

/* The paths that fit a shell pattern, in order. */
struct words path_glob(const char *pattern);

#endif
