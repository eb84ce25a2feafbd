/*
 * The memory of one inquiry, whose parts point to each other freely and die together. It is a scope
 * (see scope.h) that need not be passed around: for as long as zone_run lasts, it is the calling
 * thread's current zone. All else here, and all that is built on it, may be called only then.
 */
#ifndef COCL_LIB_ZONE_H
#define COCL_LIB_ZONE_H

#include "lib/list.h"
#include "lib/map.h"
#include "lib/scope.h"

/* A zeroed zone is ready to use, by one thread at a time. */
struct zone {
	struct scope scope;
	struct map states;
	struct zone_state *last_state;
};

/*
 * Call WORK. False, with the error set, if that fails or memory runs out. What it makes lasts until
 * the zone is released, and a later run in the same zone may use it.
 */
bool zone_run(struct zone *zone, bool (*work)(void *data, struct error *error), void *data,
	      struct error *error);

/* The zone is empty afterwards. */
void zone_release(struct zone *zone);

struct arena *zone_arena(void);

/* Return MEMORY or, if it is NULL, end the run. */
void *zone_check(void *memory);

void *zone_allocate(size_t count, size_t size);
#define ZONE_NEW(type) ((type *)zone_allocate(1, sizeof(type)))

/* For a list or a map in the zone. Marking a name returns false if it was marked before. */
#define ZONE_ADD(list, ...) ((void)LIST_ADD(zone_arena(), list, __VA_ARGS__))
void **zone_slot(struct map *map, const char *name);
bool zone_mark(struct map *map, const char *name);

/*
 * The zone's one object of TYPE, which starts zeroed: what a file would otherwise keep in static
 * variables. RELEASE, unless it is NULL, is given the object when the zone is released.
 */
#define ZONE_STATE(type, release) ((type *)zone_state(#type, sizeof(type), release))
void *zone_state(const char *name, size_t size, void (*release)(void *object));

#endif
