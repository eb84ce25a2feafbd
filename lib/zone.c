#include "lib/zone.h"

struct zone_state {
	struct zone_state *earlier;
	void (*release)(void *object);
	max_align_t object[];
};

struct run {
	bool (*work)(void *data, struct error *error);
	void *data;
};

static _Thread_local struct zone *current;

static void work_or_escape(void *data)
{
	const struct run *run = data;

	if (!run->work(run->data, current->scope.error))
		scope_escape(&current->scope);
}

bool zone_run(struct zone *zone, bool (*work)(void *data, struct error *error), void *data,
	      struct error *error)
{
	struct zone *outer = current;

	zone->scope.error = error;
	current = zone;
	bool has_worked = scope_run(&zone->scope, work_or_escape, &(struct run){ work, data });
	current = outer;
	return has_worked;
}

void zone_release(struct zone *zone)
{
	for (struct zone_state *state = zone->last_state; state; state = state->earlier)
		if (state->release)
			state->release(state->object);
	arena_release(&zone->scope.arena);
	*zone = (struct zone){ 0 };
}

struct arena *zone_arena(void)
{
	return &current->scope.arena;
}

void *zone_check(void *memory)
{
	if (!memory)
		zone_arena()->on_failure(zone_arena());
	return memory;
}

void *zone_allocate(size_t count, size_t size)
{
	return arena_allocate(zone_arena(), count, size);
}

void **zone_slot(struct map *map, const char *name)
{
	return map_name_slot(zone_arena(), map, name);
}

bool zone_mark(struct map *map, const char *name)
{
	void **slot = zone_slot(map, name);
	bool is_new = !*slot;

	*slot = map;
	return is_new;
}

void *zone_state(const char *name, size_t size, void (*release)(void *object))
{
	void **slot = zone_slot(&current->states, name);

	if (!*slot) {
		struct zone_state *state = zone_allocate(1, sizeof *state + size);

		state->earlier = current->last_state;
		state->release = release;
		current->last_state = state;
		*slot = state->object;
	}
	return *slot;
}
