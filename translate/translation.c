#include "translate/translation.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The largest kernel of llama.cpp takes 216 MiB and 17 million steps. */
#define MEMORY_LIMIT (UINT64_C(1) << 30)
#define STEP_LIMIT 100000000

/* Mangled names run to kilobytes, and would crowd the cause out of a message. */
enum {
	NAME_SHOWN = 1000
};

bool translation_run(struct translation *translation, void (*work)(void *data), void *data)
{
	struct error *error = translation->scope.error;

	translation->failed_line = 0;
	if (scope_run(&translation->scope, work, data))
		return true;
	if (translation->kernel)
		error_set(error, NULL, 0, "kernel %.*s: %s", NAME_SHOWN, translation->kernel,
			  error->text);
	if (translation->failed_line)
		return error_set(error, NULL, 0, "%s:%u: %s", translation->path,
				 translation->failed_line, error->text);
	return error_set(error, translation->path, 0, "%s", error->text);
}

void fail_at(struct translation *translation, uint32_t line, const char *format, ...)
{
	struct error *error = translation->scope.error;
	char cause[sizeof error->text / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof cause, format, arguments);
	va_end(arguments);

	error_set(error, NULL, 0, "%s", cause);
	translation->failed_line = line;
	scope_escape(&translation->scope);
}

void translation_spend(struct translation *translation, uint64_t steps)
{
	translation->steps += steps;
	if (translation->steps > STEP_LIMIT)
		fail_at(translation, 0, "too tangled: analysing it takes more than %d steps",
			STEP_LIMIT);
}

struct arena *translation_room(struct translation *translation, size_t count, size_t size)
{
	struct arena *arena = &translation->scope.arena;

	if (count > MEMORY_LIMIT || arena->total + count * size > MEMORY_LIMIT)
		fail_at(translation, 0, "too large: translating it takes more than 1 GiB");
	return arena;
}

void *translation_allocate(struct translation *translation, size_t count, size_t size)
{
	return arena_allocate(translation_room(translation, count, size), count, size);
}

char *translation_copy(struct translation *translation, const char *text, size_t length)
{
	return memcpy(translation_allocate(translation, length + 1, 1), text, length);
}

char *translation_printf(struct translation *translation, const char *format, ...)
{
	char small[128];
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
	va_end(arguments);
	if (length < sizeof small)
		return translation_copy(translation, small, length);

	char *text = translation_allocate(translation, length + 1, 1);

	va_start(arguments, format);
	vsnprintf(text, length + 1, format, arguments);
	va_end(arguments);
	return text;
}

void translation_bind(struct translation *translation, struct map *map, const char *name,
		      void *thing)
{
	*map_name_slot(translation_room(translation, 0, 0), map, name) = thing;
}
