/* Memory for things that die together. A zeroed arena is ready to use. Not thread-safe. */
#ifndef COCL_LIB_ARENA_H
#define COCL_LIB_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left;
	size_t total;				 /* bytes taken from malloc */
	void (*on_failure)(struct arena *arena); /* called before NULL is returned, if set */
};

/* Zeroed memory for COUNT items of SIZE bytes, or NULL. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);

/* A copy of SIZE bytes with a zero byte after them, or NULL. */
char *arena_copy(struct arena *arena, const void *data, size_t size);

/* Free everything. The arena may be used again. */
void arena_release(struct arena *arena);

#endif
