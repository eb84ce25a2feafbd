#include "lib/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "lib/macros.h"

/* ASan checks each allocation only if it is told where they lie within a chunk. */
#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GUARD_SIZE 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GUARD_SIZE 0
#endif

enum {
	CHUNK_SIZE = 64 * 1024,
	OWN_CHUNK_FROM = CHUNK_SIZE / 4
};

struct arena_chunk {
	struct arena_chunk *next;
	max_align_t data[];
};

static char *add_chunk(struct arena *arena, size_t size)
{
	struct arena_chunk *chunk = calloc(1, sizeof *chunk + size);

	if (!chunk)
		return NULL;
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	arena->total += size;
	ASAN_POISON_MEMORY_REGION(chunk->data, size);
	return (char *)chunk->data;
}

static char *take_bytes(struct arena *arena, size_t bytes)
{
	if (bytes >= OWN_CHUNK_FROM)
		return add_chunk(arena, bytes);

	if (bytes > arena->left) {
		char *fresh = add_chunk(arena, CHUNK_SIZE);

		if (!fresh)
			return NULL;
		arena->next = fresh;
		arena->left = CHUNK_SIZE;
	}
	arena->next += bytes;
	arena->left -= bytes;
	return arena->next - bytes;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
	char *memory = NULL;
	size_t bytes;

	if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX / 2)
		memory = take_bytes(arena,
				    align_up(MAX(bytes, 1), alignof(max_align_t)) + GUARD_SIZE);
	if (memory)
		ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
	else if (arena->on_failure)
		arena->on_failure(arena);
	return memory;
}

char *arena_copy(struct arena *arena, const void *data, size_t size)
{
	char *copy = arena_allocate(arena, size + 1, 1);

	if (copy && size)
		memcpy(copy, data, size);
	return copy;
}

void arena_release(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
	*arena = (struct arena){ 0 };
}
