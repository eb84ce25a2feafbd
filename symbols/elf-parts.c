/* The parts of an ELF file, other than symbols, that linkers and loaders read. */
#include <stdlib.h>
#include <string.h>

#include "libfatbin/fatbin.h"
#include "linking/binary.h"
#include "symbols/elf-file.h"

static const char *read_interpreter(const struct elf_file *file)
{
	struct reader whole = reader_over(file->member->data, file->member->size);
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_INTERP) {
			struct reader text = reader_slice(&whole, header.p_offset, header.p_filesz);

			return reader_text(&text);
		}
	return NULL;
}

static void read_paths(const struct elf_dynamic *dynamic, struct dynamic_facts *facts)
{
	for (int i = 0; i < dynamic->count; i++) {
		GElf_Dyn entry = elf_dynamic_entry(dynamic, i);

		if (entry.d_tag == DT_RPATH)
			facts->rpath = elf_dynamic_string(dynamic, entry.d_un.d_val);
		else if (entry.d_tag == DT_RUNPATH)
			facts->runpath = elf_dynamic_string(dynamic, entry.d_un.d_val);
		else if (entry.d_tag == DT_FLAGS_1)
			facts->skips_default_folders = entry.d_un.d_val & DF_1_NODEFLIB;
	}
}

static void read_versions(const struct elf_dynamic *dynamic, struct dynamic_facts *facts)
{
	struct elf_versions defined;
	bool sound = elf_dynamic_versions(dynamic, DT_VERDEF, &defined);

	for (size_t i = 0; sound && i < defined.count; i++)
		if (!(defined.items[i].flags & VER_FLG_BASE))
			LIST_ADD(&facts->versions,
				 elf_dynamic_string(dynamic, defined.items[i].name));
	free(defined.items);
}

static void read_version_needs(const struct elf_dynamic *dynamic, struct dynamic_facts *facts)
{
	struct elf_versions needed;
	bool sound = elf_dynamic_versions(dynamic, DT_VERNEED, &needed);

	for (size_t i = 0; sound && i < needed.count; i++) {
		struct version_need need = {
			.library = elf_dynamic_string(dynamic, needed.items[i].library),
			.version = elf_dynamic_string(dynamic, needed.items[i].name),
		};

		if (!(needed.items[i].flags & VER_FLG_WEAK))
			LIST_ADD(&facts->version_needs, need);
	}
	free(needed.items);
}

struct dynamic_facts binary_dynamic_facts(struct binary *binary)
{
	struct dynamic_facts facts = { 0 };
	struct elf_dynamic dynamic;
	struct elf_file file;
	struct error error;

	if (elf_file_open(&file, unit_member(binary_unit(binary)), &error) &&
	    elf_file_dynamic(&file, &dynamic)) {
		facts.interpreter = read_interpreter(&file);
		read_paths(&dynamic, &facts);
		read_versions(&dynamic, &facts);
		read_version_needs(&dynamic, &facts);
	}
	elf_file_close(&file);
	return facts;
}

/* Linkers put .rodata in the segment that holds the unwind table. */
static struct reader find_constants(const struct elf_file *file, const struct reader *whole)
{
	uint64_t address = 0;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_GNU_EH_FRAME)
			address = header.p_vaddr;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && address - header.p_vaddr < header.p_filesz)
			return reader_slice(whole, header.p_offset, header.p_filesz);
	return (struct reader){ .failed = true };
}

static struct reader find_container(const struct reader *whole)
{
	const uint32_t magic = FATBIN_CONTAINER_MAGIC;
	const uint8_t *next = whole->data;
	const uint8_t *end = next + whole->size;

	for (; (next = memmem(next, end - next, &magic, sizeof magic)); next += sizeof magic) {
		struct fatbin_container container;
		uint64_t offset = 0;

		if (fatbin_next_container(next, end - next, &offset, &container) == FATBIN_OK)
			return reader_over(container.data, container.size);
	}
	return (struct reader){ .failed = true };
}

static struct reader find_section(const struct elf_file *file, const char *patterns)
{
	struct reader whole = reader_over(file->member->data, file->member->size);

	for (size_t i = 1; i < file->section_count; i++)
		if (text_fits(elf_file_section_name(file, i), patterns))
			return reader_slice(&whole, file->sections[i].sh_offset,
					    file->sections[i].sh_size);
	if (!file->section_count && text_is(patterns, ".rodata"))
		return find_constants(file, &whole);
	if (!file->section_count && text_is(patterns, ".nv_fatbin"))
		return find_container(&whole);
	return (struct reader){ .failed = true };
}

struct reader unit_section(const struct unit *unit, const char *patterns)
{
	struct reader found = { .failed = true };
	struct elf_file file;
	struct error error;

	if (elf_file_open(&file, unit_member(unit), &error))
		found = find_section(&file, patterns);
	elf_file_close(&file);
	return found;
}
