#include "libfatbin/bundle.h"

#include <endian.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "lib/list.h"
#include "libfatbin/bundle-format.h"
#include "libfatbin/hash.h"

struct bundle_writer {
	pthread_mutex_t lock;
	struct arena arena; /* names and compressed blobs */
	LIST(struct bundle_item) list;
};

/* The parts that follow the header. */
struct bundle_parts {
	struct buffer index;
	struct buffer names;
	uint64_t blobs_size;
};

struct bundle_writer *bundle_writer_create(void)
{
	struct bundle_writer *writer = malloc(sizeof *writer);

	if (writer)
		*writer = (struct bundle_writer){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return writer;
}

void bundle_writer_destroy(struct bundle_writer *writer)
{
	if (!writer)
		return;
	pthread_mutex_destroy(&writer->lock);
	arena_release(&writer->arena);
	LIST_RELEASE(&writer->list);
	free(writer);
}

static bool keep_item(struct bundle_writer *writer, struct bundle_item item)
{
	pthread_mutex_lock(&writer->lock);
	item.key.name = arena_copy(&writer->arena, item.key.name, strlen(item.key.name));
	item.stored = (const uint8_t *)arena_copy(&writer->arena, item.stored, item.stored_size);

	bool kept = item.key.name && item.stored && LIST_ADD(NULL, &writer->list, item);

	pthread_mutex_unlock(&writer->lock);
	return kept;
}

bool bundle_writer_add(struct bundle_writer *writer, const struct bundle_key *key, const void *data,
		       size_t size, struct error *error)
{
	if (size > BUNDLE_BLOB_LIMIT)
		return error_set(error, NULL, 0, "cannot embed %s: it is over the limit of 1 GiB",
				 *key->name ? key->name : "a module");

	size_t room = ZSTD_compressBound(size);
	uint8_t *stored = malloc(room);
	struct bundle_item item = { .key = *key, .size = size, .stored = stored };
	bool added = false;

	if (stored)
		item.stored_size = ZSTD_compress(stored, room, data, size, ZSTD_CLEVEL_DEFAULT);
	if (stored && !ZSTD_isError(item.stored_size)) {
		item.checksum = stored_hash(stored, item.stored_size);
		added = keep_item(writer, item);
	}
	free(stored);
	return added || error_set(error, NULL, ENOMEM, "cannot make the kernel bundle");
}

/* The checksum settles which of two items with one key is kept, whichever came first. */
static int compare_items(const void *left_pointer, const void *right_pointer)
{
	const struct bundle_item *left = left_pointer;
	const struct bundle_item *right = right_pointer;
	int order = bundle_key_compare(&left->key, &right->key);

	if (order)
		return order;
	return (left->checksum > right->checksum) - (left->checksum < right->checksum);
}

/* Returns how many are left. */
static size_t sort_and_drop_repeats(struct bundle_item *items, size_t count)
{
	size_t kept = 1;

	if (!count)
		return 0;
	qsort(items, count, sizeof *items, compare_items);
	for (size_t i = 1; i < count; i++)
		if (bundle_key_compare(&items[kept - 1].key, &items[i].key) != 0)
			items[kept++] = items[i];
	return kept;
}

static void index_item(struct bundle_parts *parts, const struct bundle_item *item)
{
	buffer_add_u64(&parts->index, item->key.module);
	buffer_add_u32(&parts->index, item->key.kind);
	buffer_add_u32(&parts->index, item->key.variant);
	buffer_add_u32(&parts->index, parts->names.size);
	buffer_add_u32(&parts->index, item->size);
	buffer_add_u64(&parts->index, parts->blobs_size);
	buffer_add_u64(&parts->index, item->stored_size);
	buffer_add_u64(&parts->index, item->checksum);
	buffer_add(&parts->names, item->key.name, strlen(item->key.name) + 1);
	parts->blobs_size += item->stored_size;
}

static void add_all_but_blobs(struct buffer *out, const struct bundle_parts *parts,
			      const struct bundle_facts *facts)
{
	uint64_t size = BUNDLE_HEADER_SIZE + parts->index.size + parts->names.size;
	size_t start = out->size;

	buffer_add_u64(out, BUNDLE_MAGIC);
	buffer_add_u64(out, 0); /* the checksum, set below */
	buffer_add_u32(out, BUNDLE_FORMAT_VERSION);
	buffer_add_u32(out, parts->index.size / BUNDLE_ITEM_SIZE);
	buffer_add_u64(out, size + parts->blobs_size);
	buffer_add_u32(out, parts->names.size);
	buffer_add_u32(out, facts->translation_version);
	buffer_add_u32(out, facts->toolkit_version);
	buffer_add_u32(out, 0);
	buffer_add(out, parts->index.data, parts->index.size);
	buffer_add(out, parts->names.data, parts->names.size);
	if (out->failed)
		return;

	char *header = out->data + start;
	uint64_t checksum =
		htole64(stored_hash(header + BUNDLE_CHECKED_FROM, size - BUNDLE_CHECKED_FROM));

	memcpy(header + BUNDLE_CHECKSUM_AT, &checksum, sizeof checksum);
}

bool bundle_writer_finish(struct bundle_writer *writer, const struct bundle_facts *facts,
			  struct buffer *out, struct error *error)
{
	struct bundle_item *items = writer->list.items;
	size_t count = sort_and_drop_repeats(items, writer->list.count);
	struct bundle_parts parts = { 0 };
	bool done = false;

	writer->list.count = count;
	for (size_t i = 0; i < count; i++)
		index_item(&parts, &items[i]);
	if (count > BUNDLE_ITEM_LIMIT || parts.names.size > UINT32_MAX) {
		error_set(error, NULL, 0,
			  "the kernel bundle is over its limit of %d items or 4 GiB of names",
			  BUNDLE_ITEM_LIMIT);
		goto out;
	}

	add_all_but_blobs(out, &parts, facts);
	for (size_t i = 0; i < count; i++)
		buffer_add(out, items[i].stored, items[i].stored_size);
	done = !out->failed && !parts.index.failed && !parts.names.failed;
	if (!done)
		error_set(error, NULL, ENOMEM, "cannot make the kernel bundle");
out:
	buffer_release(&parts.index);
	buffer_release(&parts.names);
	return done;
}
