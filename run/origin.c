#include "run/origin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/macros.h"

/*
 * The loader's own copy, or NULL. Its field is private, and moves between versions of glibc. Given
 * a link map in which each word points to its own number, dlinfo shows which one it is.
 */
static char *find_origin(const struct link_map *object)
{
	unsigned char numbers[UCHAR_MAX][2] = { 0 };
	const void *words[ARRAY_SIZE(numbers)];
	unsigned char found[2] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		numbers[i][0] = (unsigned char)i;
		words[i] = numbers[i];
	}
	if (dlinfo((void *)words, RTLD_DI_ORIGIN, found) != 0 || !found[0])
		return NULL;

	char *origin = ((char *const *)object)[found[0]];

	return (intptr_t)origin == -1 ? NULL : origin;
}

static const char *after_origin(const char *name)
{
	static const char *const forms[] = { "$ORIGIN/", "${ORIGIN}/" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (strncmp(name, forms[i], strlen(forms[i])) == 0)
			return name + strlen(forms[i]);
	return NULL;
}

const char *origin_expand(const char *name, const struct link_map *caller, char path[PATH_MAX])
{
	const char *rest = after_origin(name);
	char program[PATH_MAX];

	if (!rest)
		return name;

	const char *origin = find_origin(caller);

	/* The loader works out the program's only when it first needs it. */
	if (!origin && !*caller->l_name && realpath("/proc/self/exe", program)) {
		*strrchr(program, '/') = '\0';
		origin = program;
	}
	return origin && snprintf(path, PATH_MAX, "%s/%s", origin, rest) < PATH_MAX ? path : name;
}

void origin_set(struct link_map *object, const char *path)
{
	char *origin = find_origin(object);
	size_t length = MAX(strrchr(path, '/') - path, 1);

	if (origin && length <= strlen(origin))
		*(char *)mempcpy(origin, path, length) = '\0';
}
