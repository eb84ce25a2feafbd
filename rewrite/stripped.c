/*
 * For NVIDIA's profilers, each API function of cudart loads a string that is exactly its own name.
 * A program may load such strings too, for its error messages. But only cudart's functions begin
 * with a call to the function that gets cudart's state, which shows itself by how many do so.
 */
#include "rewrite/stripped.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
	NAME_LIMIT = 100,
	API_COUNT_MINIMUM = 100, /* CUDA 11 has about 400 */
};

/* A function that loads exactly one name. */
struct claim {
	struct routine *routine;
	const char *name;
	uint64_t first_branch;
};

struct claims {
	LIST_OF(struct claim);
};

bool stripped_refuse(const struct stripped_cudart *cudart, struct error *error, const char *format,
		     ...)
{
	struct buffer reason = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&reason, format, arguments);
	va_end(arguments);
	error_set(error, cudart->map.image->path, 0,
		  "has a stripped static cudart that cannot be identified for certain: %s",
		  reason.failed ? "out of memory" : reason.data);
	buffer_release(&reason);
	return false;
}

/* The text at ADDRESS, if it could be the name of an API function. */
static const char *api_name_at(const struct code_map *map, uint64_t address)
{
	struct reader bytes = image_read_at(map->image, address);

	if (bytes.failed || (*bytes.data != 'c' && *bytes.data != '_'))
		return NULL;
	bytes.size = MIN(bytes.size, NAME_LIMIT);

	const char *name = reader_text(&bytes);

	if (!name || !routine_is_named_like_api(name))
		return NULL;
	for (const char *next = name; *next; next++)
		if (!isalnum((unsigned char)*next) && *next != '_')
			return NULL;
	return name;
}

static bool is_api_name(const struct code_map *map, uint64_t address, const void *unused)
{
	(void)unused;
	return api_name_at(map, address);
}

static const char *find_only_name(struct code_map *map, const struct routine *routine)
{
	struct reference reference = { .routine = routine };
	const char *found = NULL;

	if (!code_map_may_refer(map, routine, is_api_name, NULL))
		return NULL;
	while (code_map_next_reference(map, &reference)) {
		const char *name = reference.kind == REFERENCE_ADDRESS
					   ? api_name_at(map, reference.target)
					   : NULL;

		if (name && found && strcmp(name, found) != 0)
			return NULL;
		found = name ? name : found;
	}
	return found;
}

static int compare_claims(const void *left, const void *right)
{
	const struct claim *first = left;
	const struct claim *second = right;

	if (first->first_branch != second->first_branch)
		return first->first_branch < second->first_branch ? -1 : 1;
	return strcmp(first->name, second->name);
}

static void collect_claims(struct code_map *map, struct claims *claims)
{
	struct routine *routines = map->routines.items;

	for (size_t index = 0; index < map->routines.count; index++) {
		struct claim claim = { &routines[index], find_only_name(map, &routines[index]), 0 };

		if (!claim.name)
			continue;
		claim.first_branch = code_map_first_branch(map, claim.routine);
		LIST_ADD(NULL, claims, claim);
	}
	if (claims->count)
		qsort(claims->items, claims->count, sizeof(struct claim), compare_claims);
}

/*
 * Whether these claims, which share their first callee, are a cudart's. A library that wraps the
 * API for tracing would have as many, but not the name of the compiler's hook.
 */
static bool is_cudart(const struct claim *claims, size_t count)
{
	for (size_t index = 0; count >= API_COUNT_MINIMUM && index < count; index++)
		if (strcmp(claims[index].name, STRIPPED_NAMED_HOOK) == 0)
			return true;
	return false;
}

static bool accept_claims(struct stripped_cudart *cudart, const struct claim *claims, size_t count,
			  struct error *error)
{
	if (cudart->state_getter)
		return stripped_refuse(cudart, error, "there is more than one copy of it");
	cudart->state_getter = claims->first_branch;
	for (size_t index = 0; index < count; index++) {
		struct routine *routine = claims[index].routine;

		if (index && strcmp(claims[index].name, claims[index - 1].name) == 0)
			return stripped_refuse(cudart, error, "two functions claim to be %s",
					       claims[index].name);
		routine->name = claims[index].name;
		if (strcmp(routine->name, STRIPPED_NAMED_HOOK) == 0) {
			cudart->hooks = routine;
			continue;
		}
		if (!cudart->api || routine < cudart->api)
			cudart->api = routine;
		if (!cudart->api_end || routine >= cudart->api_end)
			cudart->api_end = routine + 1;
	}
	return true;
}

static bool name_api_functions(struct stripped_cudart *cudart, struct error *error)
{
	struct claims collected = { 0 };

	collect_claims(&cudart->map, &collected);

	const struct claim *claims = collected.items;
	size_t count = collected.count;
	bool done = !collected.failed || image_out_of_memory(cudart->map.image, error);

	for (size_t start = 0, end = 0; done && start < count; start = end) {
		while (end < count && claims[end].first_branch == claims[start].first_branch)
			end++;
		if (claims[start].first_branch && is_cudart(&claims[start], end - start))
			done = accept_claims(cudart, &claims[start], end - start, error);
	}
	LIST_RELEASE(&collected);
	return done;
}

/* cudart is one section of one object, so nothing of the program's lies among its functions. */
static void classify_routines(const struct stripped_cudart *cudart)
{
	struct routine *end = MAX(cudart->hooks_end, cudart->api_end);

	for (struct routine *routine = MIN(cudart->hooks, cudart->api); routine < end; routine++)
		routine->kind = routine->name ? ROUTINE_CUDART_API : ROUTINE_CUDART_INTERNAL;
}

static bool identify(struct stripped_cudart *cudart, struct error *error)
{
	if (!name_api_functions(cudart, error))
		return false;
	if (!cudart->state_getter)
		return true;
	if (!stripped_name_hooks(cudart, error))
		return false;
	classify_routines(cudart);
	return stripped_check_callers(cudart, error);
}

bool routines_from_code(struct routines *routines, const struct image *image,
			const struct tables *tables, struct error *error)
{
	struct stripped_cudart cudart = { 0 };
	bool done = code_map_open(&cudart.map, image, tables, error) && identify(&cudart, error);

	if (done && cudart.state_getter) {
		*routines = cudart.map.routines;
		cudart.map.routines = (struct routines){ 0 };
	}
	code_map_close(&cudart.map);
	return done;
}
