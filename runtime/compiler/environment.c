#include "runtime/compiler/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/list.h"

struct variable {
	char *entry; /* NAME=VALUE */
	bool is_hidden;
};

static LIST(struct variable) variables;

void environment_keep(void)
{
	static struct arena arena;

	for (char **entry = environ; entry && *entry; entry++) {
		char *copy = arena_copy(&arena, *entry, strlen(*entry));

		if (copy)
			LIST_ADD(&arena, &variables, (struct variable){ .entry = copy });
	}
}

static bool has_name(const struct variable *variable, const char *name)
{
	return strncmp(variable->entry, name, strlen(name)) == 0 &&
	       variable->entry[strlen(name)] == '=';
}

void environment_hide(const char *name, bool hides)
{
	for (size_t i = 0; i < variables.count; i++)
		if (has_name(&variables.items[i], name))
			variables.items[i].is_hidden = hides;
}

const char *environment_get(const char *name)
{
	for (size_t i = 0; i < variables.count; i++)
		if (!variables.items[i].is_hidden && has_name(&variables.items[i], name))
			return variables.items[i].entry + strlen(name) + 1;
	return "";
}

char **environment_list(void)
{
	char **list = calloc(variables.count + 1, sizeof *list);
	size_t count = 0;

	for (size_t i = 0; list && i < variables.count; i++)
		if (!variables.items[i].is_hidden)
			list[count++] = variables.items[i].entry;
	return list;
}
