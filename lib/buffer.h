/*
 * Growing bytes or text. A zeroed buffer is empty. Once anything is added, a zero byte follows the
 * data. When memory runs out, `failed` is set and later additions do nothing: check it once, at
 * the end.
 */
#ifndef COCL_LIB_BUFFER_H
#define COCL_LIB_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/arena.h"
#include "lib/macros.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
	bool failed;
};

/* Add SIZE zero bytes and return them, or NULL. They move when the buffer next grows. */
void *buffer_extend(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Little-endian numbers. */
void buffer_add_u16(struct buffer *buffer, uint16_t value);
void buffer_add_u32(struct buffer *buffer, uint32_t value);
void buffer_add_u64(struct buffer *buffer, uint64_t value);

/* Add zero bytes up to a multiple of ALIGNMENT. */
void buffer_align(struct buffer *buffer, size_t alignment);

/* Keep the first SIZE bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Move the bytes into the arena, and release the buffer. NULL if memory ran out, now or before. */
void *buffer_keep(struct buffer *buffer, struct arena *arena);

void buffer_release(struct buffer *buffer);

#endif
