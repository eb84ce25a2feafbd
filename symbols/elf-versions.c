/* GNU symbol versions: DT_VERSYM numbers each symbol, and two other tables name the numbers. */
#include <errno.h>

#include "symbols/elf-file.h"

#define VERSION_HIDDEN 0x8000

struct version {
	const char *name;
	bool is_needed;
};

/* NAMED has COUNT places, by number. */
static bool name_versions(const struct elf_dynamic *dynamic, int64_t tag, struct version *named,
			  size_t count)
{
	struct elf_versions versions;
	bool sound = elf_dynamic_versions(dynamic, tag, &versions);

	for (size_t i = 0; sound && i < versions.count; i++) {
		size_t number = versions.items[i].index & VERSION_INDEX_MASK;

		if (number >= count)
			continue;
		named[number].name = elf_dynamic_string(dynamic, versions.items[i].name);
		named[number].is_needed = tag == DT_VERNEED;
	}
	LIST_RELEASE(&versions);
	return sound;
}

bool elf_file_add_versions(const struct elf_file *file, const struct elf_dynamic *dynamic,
			   struct object *object, struct arena *arena)
{
	GElf_Versym number;
	size_t count = 0;

	if (!object->symbol_count || !elf_dynamic_tag(dynamic, DT_VERSYM))
		return true;

	Elf_Data *numbers =
		elf_dynamic_table(dynamic, DT_VERSYM, ELF_T_HALF, object->symbol_count + 1);
	for (size_t i = 0; i < object->symbol_count; i++) {
		if (!gelf_getversym(numbers, i + 1, &number))
			return elf_file_damaged(file, "the symbol versions");
		count = MAX(count, (size_t)(number & VERSION_INDEX_MASK) + 1);
	}

	struct version *versions = arena_allocate(arena, count, sizeof *versions);
	if (!versions)
		return error_set(file->error, file->member->label, ENOMEM, "cannot read");
	if (!name_versions(dynamic, DT_VERNEED, versions, count) ||
	    !name_versions(dynamic, DT_VERDEF, versions, count))
		return elf_file_damaged(file, "the symbol versions");

	for (size_t i = 0; i < object->symbol_count; i++) {
		struct symbol *symbol = &object->symbols[i];

		gelf_getversym(numbers, i + 1, &number);
		if ((number & VERSION_INDEX_MASK) <= VER_NDX_GLOBAL)
			continue;

		const struct version *version = &versions[number & VERSION_INDEX_MASK];
		symbol->version = version->name ? version->name : "<corrupt>";
		symbol->is_default_version = !(number & VERSION_HIDDEN) && !version->is_needed &&
					     symbol->place != PLACE_UNDEFINED;
	}
	return true;
}
