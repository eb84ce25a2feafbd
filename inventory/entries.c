#include "inventory/entries.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/reader.h"
#include "libfatbin/expansion.h"
#include "symbols/object.h"

struct lists {
	struct buffer containers; /* of struct input_container */
	struct buffer entries;	  /* of struct input_entry */
	size_t container_count;
};

static void add_container(struct lists *lists, const struct member *member,
			  const struct found_container *found)
{
	struct input_container container = { member, found->section, found->offset,
					     found->container.size };
	struct input_entry next = { .container = lists->container_count++, .selected = true };
	struct fatbin_entry best = { 0 };

	buffer_add(&lists->containers, &container, sizeof container);
	fatbin_best_ptx(&found->container, &best);
	for (uint64_t at = 0; fatbin_next_entry(&found->container, &at, &next.entry) == FATBIN_OK;
	     next.index++) {
		next.chosen = next.entry.stored == best.stored;
		buffer_add(&lists->entries, &next, sizeof next);
	}
}

static void add_bare_cubin(struct lists *lists, const struct member *member,
			   const struct fatbin_entry *cubin)
{
	struct input_container container = { .member = member, .size = cubin->size };
	struct input_entry entry = { *cubin, lists->container_count++, .selected = true };

	buffer_add(&lists->containers, &container, sizeof container);
	buffer_add(&lists->entries, &entry, sizeof entry);
}

static bool add_member(struct fatbin_input *input, struct lists *lists, const struct member *member,
		       struct error *error)
{
	struct reader start = reader_over(member->data, member->size);
	struct device_code code;

	if (member->problem)
		return error_set(error, member->label, 0, "%s", member->problem);
	/* An archive may hold any kind of file. */
	if (member->name && !member_is_elf(member) && reader_u32(&start) != FATBIN_CONTAINER_MAGIC)
		return true;
	if (!device_code_find(&code, member->label, member->data, member->size, error))
		return false;
	for (size_t i = 0; i < code.container_count; i++)
		add_container(lists, member, &code.containers[i]);
	if (code.cubin.stored)
		add_bare_cubin(lists, member, &code.cubin);

	bool done =
		!code.bundle || member->name ||
		bundle_open(&input->bundle, member->label, code.bundle, code.bundle_size, error);

	device_code_release(&code);
	return done;
}

static void report_loss(struct fatbin_input *input, const struct error *error)
{
	cli_fail(error);
	input->incomplete = true;
}

static bool add_members(struct fatbin_input *input)
{
	struct lists lists = { 0 };
	struct error error;

	input->unreadable = calloc(input->file.member_count + 1, sizeof *input->unreadable);
	for (size_t i = 0; input->unreadable && i < input->file.member_count; i++) {
		input->unreadable[i] = !add_member(input, &lists, &input->file.members[i], &error);
		if (input->unreadable[i])
			report_loss(input, &error);
	}
	if (input->file.problem) {
		error_set(&error, input->path, 0, "%s", input->file.problem);
		report_loss(input, &error);
	}
	input->containers = (struct input_container *)lists.containers.data;
	input->container_count = lists.container_count;
	input->entries = (struct input_entry *)lists.entries.data;
	input->entry_count = lists.entries.size / sizeof *input->entries;
	if (!input->unreadable || lists.containers.failed || lists.entries.failed) {
		error_set(&error, input->path, ENOMEM, "cannot read");
		cli_fail(&error);
		return false;
	}
	return input->file.is_archive || !input->incomplete;
}

bool fatbin_input_open(struct fatbin_input *input, const char *path)
{
	struct error error;

	*input = (struct fatbin_input){ .path = path };
	if (!input_open(&input->file, path, &error)) {
		cli_fail(&error);
		return false;
	}
	if (add_members(input))
		return true;
	fatbin_input_close(input);
	return false;
}

void fatbin_input_close(struct fatbin_input *input)
{
	free(input->unreadable);
	free(input->containers);
	free(input->entries);
	input_close(&input->file);
}

bool fatbin_input_may_expand(const struct fatbin_input *input)
{
	struct expansion expansion = { 0 };
	struct error error;

	for (size_t i = 0; i < input->entry_count; i++)
		if (input->entries[i].selected)
			expansion_add(&expansion, &input->entries[i].entry);
	if (expansion_is_allowed(&expansion))
		return true;
	error_set(&error, input->path, 0,
		  "its entries decompress to more than the limit of " EXPANSION_LIMIT_TEXT);
	cli_fail(&error);
	return false;
}

bool entry_error(const struct fatbin_input *input, const struct input_entry *entry,
		 const char *cause, struct error *error)
{
	return error_set(error, input->containers[entry->container].member->label, 0,
			 "container %zu, entry %zu: %s", entry->container, entry->index, cause);
}

static const char *kind_name(uint32_t kind)
{
	switch (kind) {
	case FATBIN_PTX:
		return "ptx";
	case FATBIN_CUBIN:
		return "cubin";
	case FATBIN_LTO_IR:
		return "ltoir";
	default:
		return "unknown";
	}
}

static const char *target_suffix(uint64_t flags)
{
	if (flags & FATBIN_FLAG_SPECIFIC)
		return "a";
	return flags & FATBIN_FLAG_FAMILY ? "f" : "";
}

struct entry_names entry_names_of(const struct fatbin_entry *entry)
{
	static const char *const compressions[] = {
		[FATBIN_PLAIN] = "none",
		[FATBIN_LZ4] = "lz4",
		[FATBIN_ZSTD] = "zstd",
		[FATBIN_OPAQUE] = "unknown",
	};
	struct entry_names names = { .kind = kind_name(entry->kind),
				     .compression = compressions[entry->compression] };

	snprintf(names.target, sizeof names.target, "sm_%" PRIu32 "%s", entry->architecture,
		 target_suffix(entry->flags));
	return names;
}
