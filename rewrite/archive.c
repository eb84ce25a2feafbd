#include "rewrite/archive.h"

#include <ar.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/ar.h"

bool file_is_archive(const struct mapped_file *file)
{
	struct ar_walk walk;

	return ar_start(&walk, file->data, file->size);
}

static uint64_t old_offset(const struct archive *archive, const struct archive_member *member)
{
	return member->bytes.data - archive->file->data - sizeof(struct ar_hdr);
}

/* The size as ar writes it in a header. FIELD has room for a zero byte too. */
static bool format_size(char field[static 11], uint64_t size)
{
	return snprintf(field, 11, "%-10" PRIu64, size) == 10;
}

static const char *make_path(struct archive *archive, const struct ar_item *item)
{
	size_t size = strlen(archive->path) + item->name_size + sizeof "()";
	char *path = arena_allocate(&archive->arena, size, 1);

	if (path)
		snprintf(path, size, "%s(%.*s)", archive->path, (int)item->name_size, item->name);
	return path;
}

/* Whether archive_plan would write the item's size and padding again, byte for byte. */
static bool can_write_again(const struct mapped_file *file, const struct ar_item *item)
{
	const uint8_t *field = file->data + item->header_offset + offsetof(struct ar_hdr, ar_size);
	const uint8_t *end = item->stored.data + item->stored.size;
	char size[11];

	return format_size(size, item->stored.size) && memcmp(field, size, strlen(size)) == 0 &&
	       (item->stored.size % 2 == 0 || (end < file->data + file->size && *end == '\n'));
}

static bool take_members(struct archive *archive, struct ar_walk *walk)
{
	for (struct ar_item item; ar_next_stored(walk, &item);) {
		struct archive_member member = {
			.path = make_path(archive, &item),
			.bytes = { .data = item.stored.data, .size = item.stored.size },
		};

		if (!can_write_again(archive->file, &item))
			return false;
		/* GNU names its index "/" or "/SYM64/". */
		if (item.is_index && item.name[0] == '/')
			member.index_width =
				item.name_size == 1 ? sizeof(uint32_t) : sizeof(uint64_t);
		archive->members.failed |= !member.path;
		LIST_ADD(NULL, &archive->members, member);
	}
	return !walk->problem;
}

bool archive_read(struct archive *archive, const struct mapped_file *file, const char *path,
		  struct error *error)
{
	struct archive_member itself = { .path = path, .bytes = *file };
	struct ar_walk walk;

	*archive = (struct archive){ .path = path, .file = file };
	if (!ar_start(&walk, file->data, file->size))
		LIST_ADD(NULL, &archive->members, itself);
	else if (walk.is_thin)
		return error_set(error, path, 0,
				 "is a thin archive: patch the objects that it names");
	else if (!take_members(archive, &walk))
		return error_set(error, path, 0,
				 "is truncated or damaged: cannot read its members");
	return !archive->members.failed || error_set(error, path, ENOMEM, "cannot go on");
}

void archive_release(struct archive *archive)
{
	LIST_RELEASE(&archive->members);
	arena_release(&archive->arena);
}

static uint64_t new_size(const struct archive_member *member)
{
	return member->replacement ? plan_size(member->replacement) : member->bytes.size;
}

static uint64_t read_big_endian(struct reader *reader, size_t width)
{
	uint64_t value = 0;

	while (width--)
		value = value << 8 | reader_u8(reader);
	return value;
}

static int compare_data(const void *key, const void *item)
{
	uintptr_t wanted = *(const uintptr_t *)key;
	uintptr_t data = (uintptr_t)((const struct archive_member *)item)->bytes.data;

	return (wanted > data) - (wanted < data);
}

/* The index is a count, then for each symbol the offset of its member's header, then the names. */
static bool update_index(const struct archive *archive, const struct archive_member *index,
			 uint8_t *copy)
{
	struct reader fields = reader_over(index->bytes.data, index->bytes.size);
	size_t width = index->index_width;

	for (uint64_t count = read_big_endian(&fields, width); count; count--) {
		uintptr_t data = (uintptr_t)archive->file->data + read_big_endian(&fields, width) +
				 sizeof(struct ar_hdr);
		const struct archive_member *member =
			bsearch(&data, archive->members.items, archive->members.count,
				sizeof *member, compare_data);

		if (fields.failed || !member ||
		    (width == sizeof(uint32_t) && member->new_offset > UINT32_MAX))
			return false;
		for (size_t byte = 0; byte < width; byte++)
			copy[fields.position - 1 - byte] = member->new_offset >> (8 * byte);
	}
	return true;
}

static bool plan_index(struct archive *archive, const struct archive_member *index,
		       struct plan *plan, struct error *error)
{
	char *copy = arena_copy(&archive->arena, index->bytes.data, index->bytes.size);

	if (!copy)
		return error_set(error, archive->path, ENOMEM, "cannot go on");
	plan_add(plan, index->new_offset + sizeof(struct ar_hdr), copy, index->bytes.size);
	return update_index(archive, index, (uint8_t *)copy) ||
	       error_set(error, archive->path, 0,
			 "its index of symbols is damaged, or would reach past 4 GB");
}

static bool plan_member(struct archive *archive, const struct archive_member *member,
			struct plan *plan, struct error *error)
{
	uint64_t start = member->new_offset + sizeof(struct ar_hdr);
	struct ar_hdr header;
	char size[11];

	if (!format_size(size, new_size(member)))
		return error_set(error, member->path, 0, "is too large for an archive");
	memcpy(&header, archive->file->data + old_offset(archive, member), sizeof header);
	memcpy(header.ar_size, size, sizeof header.ar_size);
	plan_add_copy(plan, member->new_offset, &header, sizeof header);
	if (new_size(member) % 2)
		plan_add(plan, start + new_size(member), "\n", 1);
	if (member->index_width)
		return plan_index(archive, member, plan, error);
	if (member->replacement)
		plan_add_plan(plan, start, member->replacement);
	else
		plan_add(plan, start, member->bytes.data, member->bytes.size);
	return true;
}

bool archive_plan(struct archive *archive, struct plan *plan, struct error *error)
{
	struct archive_member *members = archive->members.items;
	size_t count = archive->members.count;
	uint64_t offset = SARMAG;

	*plan = (struct plan){ .base = archive->file->data };
	if (!file_is_archive(archive->file)) {
		plan_add_plan(plan, 0, members->replacement);
		return plan_finish(plan, archive->path, error);
	}
	plan->base_size = SARMAG;
	for (size_t index = 0; index < count; index++) {
		members[index].new_offset = offset;
		offset += sizeof(struct ar_hdr) + align_up(new_size(&members[index]), 2);
	}
	for (size_t index = 0; index < count; index++)
		if (!plan_member(archive, &members[index], plan, error))
			return false;
	return plan_finish(plan, archive->path, error);
}
