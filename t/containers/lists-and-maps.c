#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/list.h"
#include "lib/map.h"
#include "lib/scope.h"

enum {
	KEY_COUNT = 500
};

static void a_list_may_append_its_own_items_while_it_moves(UNUSED void **state)
{
	struct arena arena = { 0 };
	LIST(int) on_heap = { 0 }, in_arena = { 0 };
	int sum = 0;

	LIST_ADD(NULL, &on_heap, 1);
	LIST_ADD(&arena, &in_arena, 2);
	for (int i = 0; i < 999; i++) {
		assert_true(LIST_ADD(NULL, &on_heap, on_heap.items[i]));
		assert_true(LIST_ADD(&arena, &in_arena, in_arena.items[i]));
	}
	FOR_EACH (item, &on_heap)
		sum += item;
	FOR_EACH (item, &in_arena)
		sum += item;
	assert_int_equal(sum, 3000);
	LIST_RELEASE(&on_heap);
	arena_release(&arena);
}

static void a_map_agrees_with_an_array_through_random_changes(UNUSED void **state)
{
	static int keys[KEY_COUNT];
	void *expected[KEY_COUNT] = { 0 };
	struct map map = { 0 };
	unsigned seed = 1;

	for (int i = 0; i < KEY_COUNT; i++)
		keys[i] = i;
	for (int step = 0; step < 5000; step++) {
		int *key = &keys[rand_r(&seed) % KEY_COUNT];

		expected[*key] = expected[*key] ? NULL : key;
		if (expected[*key])
			*map_slot(NULL, &map, key, sizeof *key) = key;
		else
			map_remove(&map, key, sizeof *key);
		for (int i = 0; i < KEY_COUNT; i++)
			assert_ptr_equal(map_get(&map, &i, sizeof i), expected[i]);
	}
	map_release(&map);
}

static void allocate_too_much(void *arena)
{
	arena_allocate(arena, SIZE_MAX, 2);
	fail();
}

static void a_scope_is_left_when_memory_runs_out(UNUSED void **state)
{
	struct error error;
	struct scope scope = { .error = &error };

	assert_false(scope_run(&scope, allocate_too_much, &scope.arena));
	assert_string_equal(error.text, "out of memory");
	assert_null(arena_allocate(&scope.arena, SIZE_MAX, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_may_append_its_own_items_while_it_moves),
		cmocka_unit_test(a_map_agrees_with_an_array_through_random_changes),
		cmocka_unit_test(a_scope_is_left_when_memory_runs_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
