#include "symbols/input.h"

#include <errno.h>
#include <string.h>

#include "lib/ar.h"
#include "symbols/foreign.h"

struct members {
	LIST_OF(struct member);
};

static const char *copy_text(struct input *input, const char *text)
{
	return arena_copy(&input->arena, text, strlen(text));
}

static bool take_member(struct input *input, struct member *member, const struct ar_item *item)
{
	member->name = arena_copy(&input->arena, item->name, item->name_size);
	member->data = item->contents.data;
	member->size = item->contents.size;
	return member->name != NULL;
}

static bool set_label(struct input *input, struct member *member)
{
	size_t size = strlen(input->path) + strlen(member->name) + sizeof "()";
	char *label = arena_allocate(&input->arena, size, 1);

	if (!label)
		return false;
	stpcpy(stpcpy(stpcpy(stpcpy(label, input->path), "("), member->name), ")");
	member->label = label;
	return true;
}

/* A relative name starts from the archive's folder. */
static const char *thin_member_path(struct input *input, const char *name)
{
	const char *slash = strrchr(input->path, '/');

	if (name[0] == '/' || !slash)
		return name;

	size_t folder_size = slash + 1 - input->path;
	char *path = arena_allocate(&input->arena, folder_size + strlen(name) + 1, 1);
	if (path)
		stpcpy(mempcpy(path, input->path, folder_size), name);
	return path;
}

static bool find_nested_member(struct input *input, struct member *member,
			       const struct mapped_file *file, uint64_t offset)
{
	struct ar_walk walk;
	struct ar_item item;

	if (ar_start(&walk, file->data, file->size))
		while (ar_next(&walk, &item))
			if (item.header_offset == offset)
				return take_member(input, member, &item);
	member->problem = "the nested archive no longer has this member";
	return true;
}

/* Fails only when memory runs out. */
static bool map_thin_member(struct input *input, struct member *member, uint64_t nested_offset)
{
	struct mapped_file file;
	struct error error;

	member->name = thin_member_path(input, member->name);
	if (!member->name)
		return false;
	if (!file_map(&file, member->name, &error)) {
		member->problem = copy_text(input, error.text);
		return member->problem != NULL;
	}
	if (!LIST_ADD(&input->arena, &input->thin_files, file)) {
		file_unmap(&file);
		return false;
	}
	if (nested_offset)
		return find_nested_member(input, member, &file, nested_offset);
	member->data = file.data;
	member->size = file.size;
	return true;
}

static bool add_item(struct input *input, const struct ar_item *item)
{
	if (item->is_index) {
		/* COFF has a second index, in another format. */
		if (input->has_index)
			return true;
		input->has_index = true;
		return take_member(input, &input->index, item);
	}

	struct member *member = &input->members[input->member_count++];
	member->header_offset = item->header_offset;
	return take_member(input, member, item) &&
	       (!input->is_thin || map_thin_member(input, member, item->nested_offset)) &&
	       set_label(input, member);
}

static bool list_archive(struct input *input, struct ar_walk walk)
{
	struct ar_walk counting = walk;
	struct ar_item item;
	size_t count = 0;

	while (ar_next(&counting, &item))
		count++;
	input->is_archive = true;
	input->is_thin = walk.is_thin;
	input->problem = counting.problem;
	input->is_cut_off = counting.is_cut_off;
	input->members = arena_allocate(&input->arena, count + 1, sizeof *input->members);
	if (!input->members)
		return false;
	for (size_t i = 0; i < count && ar_next(&walk, &item); i++)
		if (!add_item(input, &item))
			return false;
	return true;
}

static bool list_members(struct input *input, const uint8_t *data, size_t size)
{
	struct ar_walk walk;

	if (ar_start(&walk, data, size))
		return list_archive(input, walk);

	input->members = arena_allocate(&input->arena, 1, sizeof *input->members);
	if (!input->members)
		return false;
	input->members[input->member_count++] = (struct member){
		.label = input->path,
		.data = data,
		.size = size,
	};
	return true;
}

bool input_open(struct input *input, const char *path, struct error *error)
{
	*input = (struct input){ 0 };
	if (!file_map(&input->file, path, error))
		return false;
	input->path = copy_text(input, path);
	if (input->path && list_members(input, input->file.data, input->file.size))
		return true;
	input_close(input);
	return error_set(error, path, ENOMEM, "cannot read");
}

static void point_at_file(struct input *input)
{
	input->members->data = input->file.data;
	input->members->size = input->file.size;
}

void input_unmap(struct input *input)
{
	file_unmap(&input->file);
	point_at_file(input);
}

void input_map_again(struct input *input, const char *path)
{
	struct error ignored;

	file_map(&input->file, path, &ignored);
	point_at_file(input);
}

static bool list_slice(struct input *input, const struct slice *slice, struct members *all)
{
	input->member_count = 0;
	if (!list_members(input, slice->data, slice->size))
		return false;
	for (size_t i = 0; i < input->member_count; i++) {
		input->members[i].architecture = slice->architecture;
		LIST_ADD(&input->arena, all, input->members[i]);
	}
	return !all->failed;
}

bool input_split_universal(struct input *input, struct error *error)
{
	struct members all = { 0 };
	struct slice *slices;
	size_t count;
	bool ok = true;

	if (input->is_archive || !member_is_universal(input->members))
		return true;
	if (!foreign_read_slices(input->members, &slices, &count, &input->arena, error))
		return false;
	for (size_t i = 0; ok && i < count; i++)
		ok = list_slice(input, &slices[i], &all);
	input->has_index = false;
	input->member_count = all.count;
	if (all.count)
		input->members = all.items;
	return ok || error_set(error, input->path, ENOMEM, "cannot read");
}

void input_close(struct input *input)
{
	FOR_EACH (file, &input->thin_files)
		file_unmap(&file);
	file_unmap(&input->file);
	arena_release(&input->arena);
	*input = (struct input){ 0 };
}
