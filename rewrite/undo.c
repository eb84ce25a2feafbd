#include "rewrite/undo.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "lib/reader.h"

#define MAGIC "COCLUNDO"
#define MAGIC_SIZE (sizeof MAGIC - 1)

/* Every version ends with the size of its body, its version and the magic. */
#define FOOTER_SIZE (2 * sizeof(uint64_t) + MAGIC_SIZE)

#define SIZES_SIZE (2 * sizeof(uint64_t))

enum version {
	VERSION_AT_END = 1,	/* it ends the file */
	VERSION_IN_SEGMENT = 2, /* it ends the bundle's segment, and its body ends with two sizes */
};

struct record {
	uint64_t version;
	uint64_t start;	    /* in the file */
	struct reader body; /* without the sizes */
	uint64_t patched_size;
	uint64_t appended_size;
};

static void encode(const struct plan *plan, enum version version, struct buffer *out)
{
	const struct plan original = { .base = plan->base, .base_size = plan->base_size };
	size_t start = out->size;
	struct error ignored;
	uint64_t hash = 0;

	out->failed |= !plan_hash(&original, &hash, &ignored);
	buffer_add_u64(out, plan->base_size);
	buffer_add_u64(out, hash);
	FOR_EACH (edit, &plan->edits) {
		if (edit.offset >= plan->base_size)
			continue;

		uint64_t size = MIN(edit.size, plan->base_size - edit.offset);

		buffer_add_u64(out, edit.offset);
		buffer_add_u64(out, size);
		buffer_add(out, plan->base + edit.offset, size);
	}
	if (version == VERSION_IN_SEGMENT)
		buffer_extend(out, SIZES_SIZE);
	buffer_add_u64(out, out->size - start);
	buffer_add_u64(out, version);
	buffer_add(out, MAGIC, MAGIC_SIZE);
}

void undo_encode_object(const struct plan *plan, struct buffer *out)
{
	encode(plan, VERSION_AT_END, out);
}

void undo_encode_linked(const struct plan *plan, struct buffer *out)
{
	encode(plan, VERSION_IN_SEGMENT, out);
}

void undo_set_sizes(struct buffer *record, uint64_t patched_size, uint64_t appended_size)
{
	const uint64_t sizes[] = { htole64(patched_size), htole64(appended_size) };

	if (!record->failed)
		memcpy(record->data + record->size - FOOTER_SIZE - SIZES_SIZE, sizes, sizeof sizes);
}

/* False if no footer ends at END. The body has failed if it is out of range. */
static bool read_record(struct record *record, const struct mapped_file *file, uint64_t end)
{
	if (end < FOOTER_SIZE || memcmp(file->data + end - MAGIC_SIZE, MAGIC, MAGIC_SIZE) != 0)
		return false;

	struct reader before = reader_over(file->data, end - FOOTER_SIZE);
	struct reader footer = reader_over(file->data + before.size, FOOTER_SIZE);
	uint64_t body_size = reader_u64(&footer);

	*record = (struct record){ .version = reader_u64(&footer),
				   .start = before.size - body_size,
				   .patched_size = file->size };
	if (record->version == VERSION_IN_SEGMENT) {
		struct reader sizes = reader_slice(&before, before.size - SIZES_SIZE, SIZES_SIZE);

		record->patched_size = reader_u64(&sizes);
		record->appended_size = reader_u64(&sizes);
		body_size -= SIZES_SIZE;
	}
	record->body = reader_slice(&before, record->start, body_size);
	return true;
}

/* What only ends like a patched file is not one: it may carry one as its appended data. */
static bool find_record(struct record *record, const struct image *image)
{
	const Elf64_Phdr *bundle = image_find_bundle(image);
	const struct mapped_file *file = &image->file;

	if (bundle && read_record(record, file, bundle->p_offset + bundle->p_filesz))
		return record->patched_size == file->size;
	return (bundle || image->header.e_type == ET_REL) && read_record(record, file, file->size);
}

bool undo_is_present(const struct image *image)
{
	struct record record;

	return find_record(&record, image);
}

static bool read_edits(struct plan *plan, struct reader *body)
{
	while (!body->failed && reader_left(body)) {
		uint64_t offset = reader_u64(body);
		uint64_t size = reader_u64(body);
		const uint8_t *data = reader_take(body, size);

		if (body->failed || offset > plan->base_size || size > plan->base_size - offset)
			return false;
		plan_add(plan, offset, data, size);
	}
	return !body->failed;
}

/* A program may have rewritten the copy at its end, and undoing would lose that. */
static bool has_same_appended_data(const struct plan *plan, const struct mapped_file *file,
				   uint64_t size)
{
	return memcmp(plan->base + plan->base_size - size, file->data + file->size - size, size) ==
	       0;
}

bool undo_decode(struct plan *plan, const struct image *image, struct error *error)
{
	const char *path = image->path;
	struct record record;

	*plan = (struct plan){ .base = image->file.data };
	if (!find_record(&record, image))
		return error_set(error, path, 0,
				 "cannot be undone: it was changed after patching, as by strip");
	if (record.version > VERSION_IN_SEGMENT)
		return error_set(error, path, 0,
				 "was patched in format %" PRIu64 ": undoing it needs a newer cocl",
				 record.version);
	plan->base_size = reader_u64(&record.body);

	uint64_t original_hash = reader_u64(&record.body);
	uint64_t hash;

	if (plan->base_size > record.start || record.appended_size > plan->base_size ||
	    !read_edits(plan, &record.body))
		return error_set(error, path, 0, "cannot be undone: its undo record is damaged");
	if (!plan_finish(plan, path, error) || !plan_hash(plan, &hash, error))
		return false;
	if (hash != original_hash ||
	    !has_same_appended_data(plan, &image->file, record.appended_size))
		return error_set(error, path, 0, "cannot be undone: it was changed after patching");
	return true;
}
