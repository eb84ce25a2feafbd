#include "lib/buffer.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Make room for MORE bytes and the zero after them. */
static bool reserve(struct buffer *buffer, size_t more)
{
	if (buffer->failed)
		return false;
	if (more < buffer->capacity - buffer->size)
		return true;

	size_t capacity = MAX(buffer->size + more + 64, 2 * buffer->capacity);
	char *data = more < PTRDIFF_MAX / 2 ? realloc(buffer->data, capacity) : NULL;

	if (!data) {
		buffer->failed = true;
		return false;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
	if (!reserve(buffer, size))
		return NULL;
	buffer->size += size;
	return memset(buffer->data + buffer->size - size, 0, size + 1);
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (!reserve(buffer, size))
		return;
	if (size)
		memcpy(buffer->data + buffer->size, data, size);
	buffer->size += size;
	buffer->data[buffer->size] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	size_t length = 0;

	/* The second round, if any, knows the length. */
	while (reserve(buffer, length)) {
		size_t room = buffer->capacity - buffer->size;
		va_list copy;

		va_copy(copy, arguments);
		length = (size_t)vsnprintf(buffer->data + buffer->size, room, format, copy);
		va_end(copy);
		if (length < room) {
			buffer->size += length;
			return;
		}
	}
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_add_u16(struct buffer *buffer, uint16_t value)
{
	value = htole16(value);
	buffer_add(buffer, &value, sizeof value);
}

void buffer_add_u32(struct buffer *buffer, uint32_t value)
{
	value = htole32(value);
	buffer_add(buffer, &value, sizeof value);
}

void buffer_add_u64(struct buffer *buffer, uint64_t value)
{
	value = htole64(value);
	buffer_add(buffer, &value, sizeof value);
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
	buffer_extend(buffer, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size >= buffer->size)
		return;
	buffer->size = size;
	buffer->data[size] = '\0';
}

void *buffer_keep(struct buffer *buffer, struct arena *arena)
{
	void *bytes = buffer->failed ? NULL : arena_copy(arena, buffer->data, buffer->size);

	buffer_release(buffer);
	return bytes;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
