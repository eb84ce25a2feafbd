#include "linking/audit.h"

#include <errno.h>
#include <string.h>

#include "linking/audit-set.h"

/* Lists that grow while the files are read. */
struct reading {
	struct audit *audit;
	struct buffer members;
	struct buffer non_pic;
	struct buffer index_faults;
	struct buffer errors;
};

static void add_error(struct reading *reading, const struct error *error)
{
	const char *text = arena_copy(&reading->audit->arena, error->text, strlen(error->text));

	reading->errors.failed |= !text;
	buffer_add(&reading->errors, &text, sizeof text);
}

static void check_position(struct reading *reading, const struct member *member)
{
	struct non_pic_member found = { .label = member->label };
	struct error error;

	if (!object_find_position(&found.evidence, member, &error))
		add_error(reading, &error);
	else if (found.evidence.position != POSITION_INDEPENDENT)
		buffer_add(&reading->non_pic, &found, sizeof found);
}

static bool offers_symbols(const struct object *object)
{
	for (size_t i = 0; i < object->symbol_count; i++)
		if (symbol_is_offered(&object->symbols[i]))
			return true;
	return false;
}

/* Returns whether it defines anything. */
static bool read_member(struct reading *reading, size_t file, const struct member *member)
{
	struct set_member entry = { .member = member, .file = file };
	struct error error;

	/* An archive may hold other things than objects. */
	if (member->name && !member->problem && !member_is_elf(member) &&
	    !member_is_foreign(member))
		return false;
	if (!object_read(&entry.object, member, TABLE_LINKED, &reading->audit->arena, &error)) {
		add_error(reading, &error);
		return false;
	}
	buffer_add(&reading->members, &entry, sizeof entry);
	if (entry.object.format == FORMAT_ELF)
		check_position(reading, member);
	return offers_symbols(&entry.object);
}

/* A flag for each member, or NULL if there is no index to read. */
static const bool *find_indexed_members(struct reading *reading, struct input *input)
{
	bool *is_indexed =
		arena_allocate(&reading->audit->arena, input->member_count, sizeof(bool));
	struct index_entry *entries;
	struct error error;
	size_t count;

	reading->errors.failed |= !is_indexed;
	if (!is_indexed || !input->has_index)
		return NULL;
	if (!input_read_index(input, &entries, &count, &error)) {
		add_error(reading, &error);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		if (entries[i].member)
			is_indexed[entries[i].member - input->members] = true;
	return is_indexed;
}

static void read_members(struct reading *reading, size_t file)
{
	struct input *input = &reading->audit->inputs[file];
	const bool *is_indexed = find_indexed_members(reading, input);
	struct index_fault fault = { .file = input->path };
	struct error error;

	for (size_t i = 0; i < input->member_count; i++)
		if (read_member(reading, file, &input->members[i]) && is_indexed && !is_indexed[i])
			fault.left_out = input->members[i].name;
	if (fault.left_out || (input->is_archive && input->member_count > 0 && !input->has_index))
		buffer_add(&reading->index_faults, &fault, sizeof fault);
	if (input->problem) {
		error_set(&error, input->path, 0, "%s", input->problem);
		add_error(reading, &error);
	}
}

static bool is_repeat(const struct audit *audit, const struct stat *status)
{
	for (size_t i = 0; i < audit->file_count; i++)
		if (audit->inputs[i].file.status.st_ino == status->st_ino &&
		    audit->inputs[i].file.status.st_dev == status->st_dev)
			return true;
	return false;
}

static void read_file(struct reading *reading, const char *path)
{
	struct audit *audit = reading->audit;
	struct input *input = &audit->inputs[audit->file_count];
	struct error error;

	if (!input_open(input, path, &error)) {
		add_error(reading, &error);
	} else if (is_repeat(audit, &input->file.status)) {
		input_close(input);
	} else {
		audit->files[audit->file_count] = input->path;
		read_members(reading, audit->file_count++);
	}
}

static bool read_files(struct audit_set *set, const struct audit_request *request)
{
	struct audit *audit = set->audit;
	struct reading reading = { .audit = audit };

	audit->inputs = arena_allocate(&audit->arena, request->path_count, sizeof *audit->inputs);
	audit->files = arena_allocate(&audit->arena, request->path_count, sizeof *audit->files);
	if (!audit->inputs || !audit->files)
		return false;
	for (size_t i = 0; i < request->path_count; i++)
		read_file(&reading, request->paths[i]);

	audit->member_count = reading.members.size / sizeof *set->members;
	set->members = list_keep(&reading.members, &audit->arena);
	audit->non_pic_count = reading.non_pic.size / sizeof *audit->non_pic;
	audit->non_pic = list_keep(&reading.non_pic, &audit->arena);
	audit->index_fault_count = reading.index_faults.size / sizeof *audit->index_faults;
	audit->index_faults = list_keep(&reading.index_faults, &audit->arena);
	audit->error_count = reading.errors.size / sizeof *audit->errors;
	audit->errors = list_keep(&reading.errors, &audit->arena);
	return set->members && audit->non_pic && audit->index_faults && audit->errors;
}

bool audit_run(struct audit *audit, const struct audit_request *request, struct error *error)
{
	struct audit_set set = { .audit = audit };

	*audit = (struct audit){ 0 };
	if (request->path_count > AUDIT_FILE_LIMIT)
		return error_set(error, NULL, 0, "cannot audit more than %d files",
				 AUDIT_FILE_LIMIT);

	bool ok = read_files(&set, request) && set_index_symbols(&set) &&
		  audit_find_duplicates(&set) && audit_find_undefined(&set) &&
		  audit_find_libraries(&set, request) && audit_find_order(&set) &&
		  audit_find_mixes(&set);
	if (set.by_name)
		htab_delete(set.by_name);
	return ok || error_set(error, NULL, ENOMEM, "cannot audit");
}

void audit_release(struct audit *audit)
{
	for (size_t i = 0; i < audit->file_count; i++)
		input_close(&audit->inputs[i]);
	arena_release(&audit->arena);
}

bool audit_has_findings(const struct audit *audit)
{
	for (size_t i = 0; i < audit->undefined_count; i++)
		if (!audit->undefined[i].library)
			return true;
	for (size_t i = 0; i < audit->non_pic_count; i++)
		if (audit->non_pic[i].evidence.position == POSITION_FIXED)
			return true;
	for (size_t i = 0; i < MIX_KIND_COUNT; i++)
		if (audit->mixes[i].variant_count > 1)
			return true;
	return audit->duplicate_count > 0 || audit->cycle_count > 0 || audit->index_fault_count > 0;
}
