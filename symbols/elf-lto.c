/*
 * With -flto, GCC leaves the ELF symbol table all but empty, and nm asks its plugin instead.
 *
 *   .gnu.lto_.symtab.ID      for each symbol: name, COMDAT key, u8 kind, u8 visibility, u64 size,
 *                            u32 slot
 *   .gnu.lto_.ext_symtab.ID  a version byte, then for each symbol: u8 type, u8 is in .bss
 */
#include <errno.h>
#include <string.h>

#include "lib/buffer.h"
#include "lib/reader.h"
#include "symbols/elf-file.h"

#define TABLE_PREFIX ".gnu.lto_.symtab"
#define EXTENSION_PREFIX ".gnu.lto_.ext_symtab"
#define TYPE_VARIABLE 2

static const struct {
	enum symbol_place place;
	uint8_t binding;
	char letter;
} kinds[] = {
	{ PLACE_SECTION, STB_GLOBAL, 'T' },   { PLACE_SECTION, STB_WEAK, 'W' },
	{ PLACE_UNDEFINED, STB_GLOBAL, 'U' }, { PLACE_UNDEFINED, STB_WEAK, 'w' },
	{ PLACE_COMMON, STB_GLOBAL, 'C' },
};

static const uint8_t visibilities[] = { STV_DEFAULT, STV_PROTECTED, STV_INTERNAL, STV_HIDDEN };

/* What follows the prefix in the section's name, or NULL. */
static const char *section_suffix(const struct elf_file *file, size_t section, const char *prefix)
{
	const char *name = elf_file_section_name(file, section);

	return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static struct reader section_reader(const struct elf_file *file, size_t section)
{
	struct reader whole = reader_over(file->member->data, file->member->size);

	return reader_slice(&whole, file->sections[section].sh_offset,
			    file->sections[section].sh_size);
}

static bool take_symbol(struct reader *table, struct reader *extension, struct symbol *symbol)
{
	const char *name = reader_text(table);
	const char *comdat_key = reader_text(table);
	uint8_t kind = reader_u8(table);
	uint8_t visibility = reader_u8(table);
	bool is_variable = reader_u8(extension) == TYPE_VARIABLE;
	bool is_in_bss = reader_u8(extension);

	reader_take(table, sizeof(uint64_t) + sizeof(uint32_t));
	if (table->failed || kind >= ARRAY_SIZE(kinds) || visibility >= ARRAY_SIZE(visibilities))
		return false;
	*symbol = (struct symbol){
		.name = name,
		.section = "",
		.place = kinds[kind].place,
		.binding = kinds[kind].binding,
		.type = is_variable ? STT_OBJECT : STT_FUNC,
		.visibility = visibilities[visibility],
		.letter = kinds[kind].letter,
		.is_in_group = comdat_key[0] != '\0',
	};
	if (symbol->letter == 'T' && is_variable)
		symbol->letter = is_in_bss ? 'B' : 'D';
	return true;
}

struct symbols {
	LIST_OF(struct symbol);
};

static bool read_table(const struct elf_file *file, size_t section, struct symbols *symbols,
		       struct arena *arena)
{
	struct reader table = section_reader(file, section);
	struct reader extension = { 0 }; /* GCC before 10 has none */
	struct symbol symbol;

	if (section_suffix(file, section + 1, EXTENSION_PREFIX))
		extension = section_reader(file, section + 1);
	reader_u8(&extension);
	while (reader_left(&table) > 0) {
		if (!take_symbol(&table, &extension, &symbol))
			return false;
		LIST_ADD(arena, symbols, symbol);
	}
	return !table.failed;
}

bool elf_file_read_lto(const struct elf_file *file, struct object *object, struct arena *arena)
{
	struct symbols symbols = { 0 };
	bool ok = true;

	for (size_t i = 1; ok && object->type == ET_REL && i < file->section_count; i++) {
		if (file->sections[i].sh_type != SHT_PROGBITS ||
		    (file->sections[i].sh_flags & SHF_ALLOC) ||
		    !section_suffix(file, i, TABLE_PREFIX))
			continue;
		object->format = FORMAT_GCC_LTO;
		ok = read_table(file, i, &symbols, arena) || elf_file_damaged(file, TABLE_PREFIX);
	}
	if (ok && object->format == FORMAT_GCC_LTO) {
		object->address_bits = 32;
		object->symbols = symbols.items;
		object->symbol_count = symbols.count;
		if (symbols.failed)
			ok = error_set(file->error, file->member->label, ENOMEM, "cannot read");
	}
	return ok;
}
