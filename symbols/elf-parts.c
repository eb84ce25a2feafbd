#include "symbols/elf-parts.h"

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

static void read_versions(const struct elf_dynamic *dynamic, int64_t tag,
			  struct dynamic_facts *facts)
{
	struct elf_versions versions;
	bool sound = elf_dynamic_versions(dynamic, tag, &versions);

	FOR_EACH (version, sound ? &versions : NULL) {
		const char *name = elf_dynamic_string(dynamic, version.name);
		const char *library = elf_dynamic_string(dynamic, version.library);

		if (tag == DT_VERDEF && !(version.flags & VER_FLG_BASE))
			ZONE_ADD(&facts->versions, name);
		else if (tag == DT_VERNEED && !(version.flags & VER_FLG_WEAK))
			ZONE_ADD(&facts->version_needs, (struct version_need){ library, name });
	}
	LIST_RELEASE(&versions);
}

struct dynamic_facts member_dynamic_facts(const struct member *member)
{
	struct dynamic_facts facts = { 0 };
	struct elf_dynamic dynamic;
	struct elf_file file;
	struct error error;

	if (elf_file_open(&file, member, &error) && elf_file_dynamic(&file, &dynamic)) {
		facts.interpreter = read_interpreter(&file);
		read_paths(&dynamic, &facts);
		read_versions(&dynamic, DT_VERDEF, &facts);
		read_versions(&dynamic, DT_VERNEED, &facts);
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

static struct reader find_section(const struct elf_file *file, const char *patterns)
{
	struct reader whole = reader_over(file->member->data, file->member->size);

	for (size_t i = 1; i < file->section_count; i++)
		if (text_fits(elf_file_section_name(file, i), patterns))
			return reader_slice(&whole, file->sections[i].sh_offset,
					    file->sections[i].sh_size);
	if (!file->section_count && text_is(patterns, ".rodata"))
		return find_constants(file, &whole);
	return (struct reader){ .failed = true };
}

struct reader member_section(const struct member *member, const char *patterns)
{
	struct reader found = { .failed = true };
	struct elf_file file;
	struct error error;

	if (elf_file_open(&file, member, &error))
		found = find_section(&file, patterns);
	elf_file_close(&file);
	return found;
}
