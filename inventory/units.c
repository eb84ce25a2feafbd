#include "inventory/units.h"

#include "inventory/unit-reading.h"

static void read_member(struct unit_reading *reading)
{
	const struct member *member = reading->member;
	struct error error;

	reading->unit = (struct unit){ .path = reading->input.path };
	if (!member_is_elf(member)) {
		reading->object = (struct object){ 0 };
	} else if (!object_read_elf(&reading->object, member, TABLE_STATIC, &reading->scratch,
				    &error)) {
		fatbin_input_lose(&reading->input, &error);
		reading->object = (struct object){ 0 };
	}
	unit_read_functions(reading);
	unit_read_device_symbols(reading);
	arena_release(&reading->scratch);
	if (member->name && unit_is_empty(&reading->unit))
		return;
	if (member->name)
		reading->unit.member = unit_keep(reading, member->name);
	LIST_ADD(reading->arena, reading->units, reading->unit);
}

static void read_members(void *data)
{
	struct unit_reading *reading = data;
	const struct fatbin_input *input = &reading->input;

	for (size_t i = 0; i < input->file.member_count; i++) {
		if (input->unreadable[i])
			continue;
		reading->member = &input->file.members[i];
		reading->first_entry = reading->end_entry;
		while (reading->end_entry < input->entries.count &&
		       entry_member(input, &input->entries.items[reading->end_entry]) ==
			       reading->member)
			reading->end_entry++;
		read_member(reading);
	}
}

bool units_add_file(struct units *units, const char *path, const struct reporter *reporter,
		    struct error *error)
{
	struct unit_reading reading = { .units = units, .arena = &units->scope.arena };

	if (!fatbin_input_open(&reading.input, path, reporter, error))
		return false;
	reading.symbols = entry_symbols_read(&reading.input, error);
	units->scope.error = error;

	bool done = reading.symbols && scope_run(&units->scope, read_members, &reading);

	units->is_incomplete |= reading.input.incomplete;
	arena_release(&reading.scratch);
	entry_symbols_release(reading.symbols, &reading.input);
	fatbin_input_close(&reading.input);
	return done;
}
