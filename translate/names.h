/* A hash table from names to things, in a context's arena. A zeroed table is empty. */
#ifndef COCL_TRANSLATE_NAMES_H
#define COCL_TRANSLATE_NAMES_H

#include "translate/translation.h"

struct names {
	struct name_slot *slots;
	uint32_t count;
	uint32_t capacity;
};

void *names_find(const struct names *names, const char *name, size_t length);

/* Add or replace. NAME must live as long as the table. */
void names_set(struct context *context, struct names *names, const char *name, void *thing);

#endif
