/* The kernel bundle: what is written is found again, for ever, and damage is always noticed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <endian.h>
#include <pthread.h>

#include "libfatbin/bundle-format.h"
#include "libfatbin/hash.h"

enum {
	MANY_KERNELS = 500,
	THREAD_COUNT = 4,
};

static const struct bundle_facts FACTS = { .translation_version = 3, .toolkit_version = 13000 };

static const struct {
	struct bundle_key key;
	const char *text;
} SAMPLE[] = {
	{ { 7, BUNDLE_LAYOUT, 0, "" }, "" },
	{ { 7, BUNDLE_KERNEL, 1, "saxpy" }, "kernel void saxpy" },
	{ { UINT64_MAX, BUNDLE_REFUSAL, 0, "odd" }, "no such instruction" },
};

/* SAMPLE, as format 1 stores it. Files in users' hands hold such bytes: never make these again. */
static const uint8_t FORMAT_1[] = {
	0x89, 0x43, 0x4f, 0x43, 0x4c, 0x4b, 0x42, 0x0a, 0xa8, 0x5f, 0x5d, 0x46, 0x82, 0x29, 0xdf,
	0x51, 0x01, 0x00, 0x00, 0x00, 0x03, 0x00, 0x00, 0x00, 0x0a, 0x01, 0x00, 0x00, 0x00, 0x00,
	0x00, 0x00, 0x0b, 0x00, 0x00, 0x00, 0x03, 0x00, 0x00, 0x00, 0xc8, 0x32, 0x00, 0x00, 0x00,
	0x00, 0x00, 0x00, 0x07, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00,
	0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
	0x00, 0x00, 0x00, 0x00, 0x00, 0x09, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x73, 0xa8,
	0xe7, 0xa2, 0xdd, 0x29, 0xfb, 0xe6, 0x07, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x02,
	0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x11, 0x00, 0x00, 0x00,
	0x09, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x1a, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
	0x00, 0xa5, 0x44, 0xfc, 0x1f, 0x73, 0xb0, 0x97, 0xf4, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
	0xff, 0xff, 0x03, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x07, 0x00, 0x00, 0x00, 0x13,
	0x00, 0x00, 0x00, 0x23, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x1c, 0x00, 0x00, 0x00,
	0x00, 0x00, 0x00, 0x00, 0x16, 0xa5, 0x68, 0x86, 0x2b, 0xf0, 0x5b, 0xf0, 0x00, 0x73, 0x61,
	0x78, 0x70, 0x79, 0x00, 0x6f, 0x64, 0x64, 0x00, 0x28, 0xb5, 0x2f, 0xfd, 0x20, 0x00, 0x01,
	0x00, 0x00, 0x28, 0xb5, 0x2f, 0xfd, 0x20, 0x11, 0x89, 0x00, 0x00, 0x6b, 0x65, 0x72, 0x6e,
	0x65, 0x6c, 0x20, 0x76, 0x6f, 0x69, 0x64, 0x20, 0x73, 0x61, 0x78, 0x70, 0x79, 0x28, 0xb5,
	0x2f, 0xfd, 0x20, 0x13, 0x99, 0x00, 0x00, 0x6e, 0x6f, 0x20, 0x73, 0x75, 0x63, 0x68, 0x20,
	0x69, 0x6e, 0x73, 0x74, 0x72, 0x75, 0x63, 0x74, 0x69, 0x6f, 0x6e,
};

static struct buffer finish(struct bundle_writer *writer)
{
	struct buffer bytes = { 0 };
	struct error error;

	assert_true(bundle_writer_finish(writer, &FACTS, &bytes, &error));
	bundle_writer_destroy(writer);
	return bytes;
}

static bool holds(const struct bundle *bundle, const struct bundle_key *key, const char *text)
{
	struct buffer blob = { 0 };
	struct error error;
	enum bundle_result result = bundle_read(bundle, key, &blob, &error);

	assert_int_not_equal(result, BUNDLE_ABSENT);
	if (result == BUNDLE_FOUND)
		assert_string_equal(blob.data, text);
	else
		assert_int_equal(blob.size, 0);
	buffer_release(&blob);
	return result == BUNDLE_FOUND;
}

/* Reads from a copy of the exact size, so that a sanitizer sees any overrun. */
static bool holds_sample(const uint8_t *data, size_t size, struct error *error)
{
	void *copy = memcpy(malloc(MAX(size, 1)), data, size);
	struct bundle bundle;
	bool sound = bundle_open(&bundle, "app", copy, size, error);

	for (size_t i = 0; sound && i < ARRAY_SIZE(SAMPLE); i++)
		sound = holds(&bundle, &SAMPLE[i].key, SAMPLE[i].text);
	free(copy);
	return sound;
}

static void format_1_stays_readable(void **state)
{
	struct bundle bundle;
	struct error error;

	(void)state;
	assert_true(bundle_has_magic(FORMAT_1, sizeof FORMAT_1));
	assert_true(holds_sample(FORMAT_1, sizeof FORMAT_1, &error));
	assert_true(bundle_open(&bundle, "app", FORMAT_1, UINT64_MAX, &error));
	assert_int_equal(bundle.size, sizeof FORMAT_1);
	assert_memory_equal(&bundle.facts, &FACTS, sizeof FACTS);
	assert_string_equal(bundle_key_at(&bundle, 1).name, "saxpy");
}

static void a_key_that_differs_in_any_field_is_absent(void **state)
{
	static const struct bundle_key keys[] = {
		{ 8, BUNDLE_KERNEL, 1, "saxpy" },
		{ 7, BUNDLE_REFUSAL, 1, "saxpy" },
		{ 7, BUNDLE_KERNEL, 0, "saxpy" },
		{ 7, BUNDLE_KERNEL, 1, "saxp" },
	};
	struct buffer blob = { 0 };
	struct bundle bundle;
	struct error error;

	(void)state;
	assert_true(bundle_open(&bundle, "app", FORMAT_1, sizeof FORMAT_1, &error));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		assert_int_equal(bundle_read(&bundle, &keys[i], &blob, &error), BUNDLE_ABSENT);
}

static void an_empty_bundle_opens(void **state)
{
	struct buffer bytes = finish(bundle_writer_create());
	struct buffer blob = { 0 };
	struct bundle bundle;
	struct error error;

	(void)state;
	assert_true(bundle_open(&bundle, "app", bytes.data, bytes.size, &error));
	assert_int_equal(bundle_read(&bundle, &SAMPLE[0].key, &blob, &error), BUNDLE_ABSENT);
	buffer_release(&bytes);
}

/* Each kernel's text is its name. */
struct numbered_kernel {
	char name[32];
	struct bundle_key key;
};

static void number_kernel(struct numbered_kernel *kernel, unsigned number)
{
	snprintf(kernel->name, sizeof kernel->name, "kernel_%u", number);
	kernel->key = (struct bundle_key){ number % 5, BUNDLE_KERNEL, number % 2, kernel->name };
}

/* Returns NULL on failure, since cmocka's checks work only on the main thread. */
static void *add_many_kernels(void *writer)
{
	struct numbered_kernel kernel;
	struct error error;

	for (unsigned i = 0; i < MANY_KERNELS; i++) {
		number_kernel(&kernel, i);
		if (!bundle_writer_add(writer, &kernel.key, kernel.name, strlen(kernel.name),
				       &error))
			return NULL;
	}
	return writer;
}

static struct buffer write_from_threads(size_t count)
{
	struct bundle_writer *writer = bundle_writer_create();
	pthread_t threads[THREAD_COUNT];
	void *result;

	for (size_t i = 0; i < count; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, add_many_kernels, writer), 0);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(pthread_join(threads[i], &result), 0);
		assert_non_null(result);
	}
	return finish(writer);
}

static void threads_and_repeats_do_not_change_the_bytes(void **state)
{
	struct buffer alone = write_from_threads(1);
	struct buffer together = write_from_threads(THREAD_COUNT);
	struct numbered_kernel kernel;
	struct bundle bundle;
	struct error error;

	(void)state;
	assert_int_equal(alone.size, together.size);
	assert_memory_equal(alone.data, together.data, alone.size);
	assert_true(bundle_open(&bundle, "app", alone.data, alone.size, &error));
	assert_int_equal(bundle.item_count, MANY_KERNELS);
	for (unsigned i = 0; i < MANY_KERNELS; i++) {
		number_kernel(&kernel, i);
		assert_true(holds(&bundle, &kernel.key, kernel.name));
	}
	buffer_release(&alone);
	buffer_release(&together);
}

static void every_cut_and_every_flipped_bit_is_noticed(void **state)
{
	uint8_t bytes[sizeof FORMAT_1];
	struct error error;

	(void)state;
	for (size_t size = 0; size < sizeof bytes; size++)
		assert_false(holds_sample(FORMAT_1, size, &error));
	for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
		memcpy(bytes, FORMAT_1, sizeof bytes);
		bytes[bit / 8] ^= 1 << bit % 8;
		assert_false(holds_sample(bytes, sizeof bytes, &error));
	}
}

static void a_false_index_is_refused_even_with_a_true_checksum(void **state)
{
	/* The top bytes of an item's name offset, size, blob offset and stored size. */
	static const size_t offsets[] = { 19, 23, 31, 39 };
	uint8_t bytes[sizeof FORMAT_1];
	struct bundle bundle;
	struct error error;

	(void)state;
	assert_true(bundle_open(&bundle, "app", FORMAT_1, sizeof FORMAT_1, &error));

	size_t end = BUNDLE_HEADER_SIZE + bundle.item_count * BUNDLE_ITEM_SIZE + bundle.names_size;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		memcpy(bytes, FORMAT_1, sizeof bytes);
		bytes[BUNDLE_HEADER_SIZE + offsets[i]] = 0xff;

		uint64_t checksum = htole64(
			stored_hash(bytes + BUNDLE_CHECKED_FROM, end - BUNDLE_CHECKED_FROM));

		memcpy(bytes + BUNDLE_CHECKSUM_AT, &checksum, sizeof checksum);
		assert_false(bundle_open(&bundle, "app", bytes, sizeof bytes, &error));
		assert_string_equal(error.text, "app: the kernel bundle is damaged");
	}
}

static void a_newer_format_is_named(void **state)
{
	uint8_t bytes[sizeof FORMAT_1];
	struct error error;

	(void)state;
	memcpy(bytes, FORMAT_1, sizeof bytes);
	bytes[BUNDLE_CHECKED_FROM] = 200;
	assert_false(holds_sample(bytes, sizeof bytes, &error));
	assert_string_equal(error.text,
			    "app: the kernel bundle has format 200, which needs a newer cocl");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(format_1_stays_readable),
		cmocka_unit_test(a_key_that_differs_in_any_field_is_absent),
		cmocka_unit_test(an_empty_bundle_opens),
		cmocka_unit_test(threads_and_repeats_do_not_change_the_bytes),
		cmocka_unit_test(every_cut_and_every_flipped_bit_is_noticed),
		cmocka_unit_test(a_false_index_is_refused_even_with_a_true_checksum),
		cmocka_unit_test(a_newer_format_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
