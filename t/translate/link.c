/* Linking PTX: which definition stays, which names are kept apart, and what a failure spoils. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "translate/link.h"

#define HEADER "// a comment\n.version 7.0\n.target sm_70\n.address_size 64\n"
#define CALLER(kernel, callee)          \
	".extern .func " callee "();\n" \
	".visible .entry " kernel "() { call.uni " callee ", (); ret; }\n"

struct linked {
	char *text;
	struct ptx_module *module; /* NULL on failure */
	uint64_t identity;
	struct error error;
};

static struct fatbin_entry make_entry(const char *text)
{
	return (struct fatbin_entry){ .kind = FATBIN_PTX,
				      .stored = (const uint8_t *)text,
				      .stored_size = strlen(text),
				      .size = strlen(text) };
}

static struct linked link_texts(const char *first, const char *second)
{
	const struct fatbin_entry parts[] = { make_entry(first), make_entry(second) };
	const struct module_source source = { parts, ARRAY_SIZE(parts) };
	struct linked linked = { .identity = module_source_identity(&source) };
	size_t size;

	if (module_source_read(&source, "test", &linked.text, &size, &linked.error) == SOURCE_READ)
		linked.module = ptx_module_open("test", linked.text, size, &linked.error);
	return linked;
}

static void release(struct linked *linked)
{
	ptx_module_close(linked->module);
	free(linked->text);
}

static bool translates(struct linked *linked, uint32_t kernel)
{
	struct arena arena = { 0 };
	struct kernel_code code;
	bool done = translate_kernel(linked->module, kernel, VARIANT_BLOCK_ANY, &arena, &code,
				     &linked->error);

	arena_release(&arena);
	return done;
}

static void private_names_stay_apart_in_any_order(void **state)
{
	const char *first = HEADER ".global .u8 value = 1;\n";
	const char *second = HEADER ".global .u8 value = 2; // no newline";
	struct linked one_way = link_texts(first, second);
	struct linked other_way = link_texts(second, first);

	(void)state;
	assert_non_null(one_way.module);
	assert_int_equal(ptx_module_layout(one_way.module)->variable_count, 2);
	assert_string_equal(one_way.text, other_way.text);
	assert_int_equal(one_way.identity, other_way.identity);
	release(&one_way);
	release(&other_way);
}

/* The parts are sorted by their hashes, so try several to meet both orders. */
static void a_strong_definition_beats_a_weak_one(void **state)
{
	char weak[] = HEADER ".weak .global .u8 value = 0;";

	(void)state;
	for (int digit = '1'; digit <= '8'; digit++) {
		weak[sizeof weak - 3] = (char)digit;

		struct linked linked = link_texts(weak, HEADER ".visible .global .u8 value = 9;");

		assert_non_null(linked.module);

		const struct module_layout *layout = ptx_module_layout(linked.module);

		assert_int_equal(layout->variable_count, 1);
		assert_int_equal(*(const uint8_t *)layout->variables[0].initial, 9);
		release(&linked);
	}
}

static void the_largest_common_variable_counts(void **state)
{
	char small[] = HEADER ".common .global .u8 value[0];";

	(void)state;
	for (int digit = '1'; digit <= '8'; digit++) {
		small[sizeof small - 4] = (char)digit;

		struct linked linked = link_texts(small, HEADER ".common .global .u8 value[9];");

		assert_non_null(linked.module);
		assert_int_equal(ptx_module_layout(linked.module)->variables[0].size, 9);
		release(&linked);
	}
}

static void a_private_function_satisfies_no_other_module(void **state)
{
	struct linked linked = link_texts(HEADER CALLER("good", "shown") CALLER("bad", "hidden"),
					  HEADER ".visible .func shown() { ret; }\n"
						 ".func hidden() { ret; }\n");

	(void)state;
	assert_non_null(linked.module);
	assert_true(translates(&linked, 0));
	assert_false(translates(&linked, 1));
	assert_non_null(strstr(linked.error.text, "hidden"));
	release(&linked);
}

static void a_pointer_to_an_undefined_variable_spoils_only_its_users(void **state)
{
	struct linked linked = link_texts(
		HEADER ".extern .global .u64 absent;\n"
		       ".visible .global .u64 pointer = absent;\n",
		HEADER
		".extern .global .u64 pointer;\n"
		".visible .entry good() { ret; }\n"
		".visible .entry bad() { .reg .u64 %a; ld.global.u64 %a, [pointer]; ret; }\n");

	(void)state;
	assert_non_null(linked.module);
	assert_int_equal(ptx_module_layout(linked.module)->variable_count, 0);
	assert_true(translates(&linked, 0));
	assert_false(translates(&linked, 1));
	assert_non_null(strstr(linked.error.text, "pointer"));
	release(&linked);
}

static void two_strong_definitions_are_refused(void **state)
{
	struct linked linked = link_texts(HEADER ".visible .global .u8 value = 1;",
					  HEADER ".visible .global .u8 value = 2;");

	(void)state;
	assert_null(linked.module);
	assert_non_null(strstr(linked.error.text, "value is defined by more than one input"));
	release(&linked);
}

static void a_part_that_is_not_ptx_is_refused(void **state)
{
	struct linked linked = link_texts(HEADER, "int main() {}");

	(void)state;
	assert_null(linked.module);
	assert_non_null(strstr(linked.error.text, "starts with .version"));
	release(&linked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(private_names_stay_apart_in_any_order),
		cmocka_unit_test(a_strong_definition_beats_a_weak_one),
		cmocka_unit_test(the_largest_common_variable_counts),
		cmocka_unit_test(a_private_function_satisfies_no_other_module),
		cmocka_unit_test(a_pointer_to_an_undefined_variable_spoils_only_its_users),
		cmocka_unit_test(two_strong_definitions_are_refused),
		cmocka_unit_test(a_part_that_is_not_ptx_is_refused),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
