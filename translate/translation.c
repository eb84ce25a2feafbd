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

bool context_run(struct context *context, void (*work)(void *data), void *data)
{
	if (setjmp(context->escape))
		return false;
	work(data);
	return true;
}

void fail_at(struct context *context, uint32_t line, const char *format, ...)
{
	struct error *error = context->error;
	char cause[sizeof error->text / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof cause, format, arguments);
	va_end(arguments);

	if (context->kernel)
		error_set(error, NULL, 0, "kernel %.*s: %s", NAME_SHOWN, context->kernel, cause);
	else
		error_set(error, NULL, 0, "%s", cause);
	if (line)
		error_set(error, NULL, 0, "%s:%u: %s", context->path, line, error->text);
	else
		error_set(error, context->path, 0, "%s", error->text);
	longjmp(context->escape, 1);
}

void context_spend(struct context *context, uint64_t steps)
{
	context->steps += steps;
	if (context->steps > STEP_LIMIT)
		fail_at(context, 0, "too tangled: analysing it takes more than %d steps",
			STEP_LIMIT);
}

void *context_allocate(struct context *context, size_t count, size_t size)
{
	if (count > MEMORY_LIMIT || context->arena.total + count * size > MEMORY_LIMIT)
		fail_at(context, 0, "too large: translating it takes more than 1 GiB");

	void *memory = arena_allocate(&context->arena, count, size);

	if (!memory)
		fail_at(context, 0, "out of memory");
	return memory;
}

char *context_copy(struct context *context, const char *text, size_t length)
{
	return memcpy(context_allocate(context, length + 1, 1), text, length);
}

char *context_printf(struct context *context, const char *format, ...)
{
	char small[128];
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
	va_end(arguments);
	if (length < sizeof small)
		return context_copy(context, small, length);

	char *text = context_allocate(context, length + 1, 1);

	va_start(arguments, format);
	vsnprintf(text, length + 1, format, arguments);
	va_end(arguments);
	return text;
}

void *context_grow(struct context *context, const void *items, uint32_t *capacity, size_t size)
{
	size_t wanted = *capacity ? 2 * (size_t)*capacity : 2;
	void *larger = context_allocate(context, wanted, size);

	if (*capacity)
		memcpy(larger, items, *capacity * size);
	*capacity = (uint32_t)wanted;
	return larger;
}
