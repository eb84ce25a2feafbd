#include "libfatbin/sections.h"

#include <stddef.h>
#include <string.h>

/* CuPy takes a cubin's last byte for the end of a string, and drops it. So skip the last field. */
static struct reader stored_header(const struct sections *sections, uint32_t index)
{
	uint64_t start = sections->header.e_shoff;
	struct reader table = reader_slice(&sections->file, start, sections->file.size - start);

	return reader_slice(&table, (uint64_t)index * sizeof(Elf64_Shdr),
			    offsetof(Elf64_Shdr, sh_entsize));
}

Elf64_Shdr sections_header(const struct sections *sections, uint32_t index)
{
	struct reader stored = stored_header(sections, index);
	Elf64_Shdr header = { 0 };

	if (!stored.failed)
		memcpy(&header, stored.data, stored.size);
	return header;
}

struct reader sections_contents(const struct sections *sections, uint32_t index)
{
	Elf64_Shdr header = sections_header(sections, index);

	return reader_slice(&sections->file, header.sh_offset, header.sh_size);
}

bool sections_open(struct sections *sections, const void *data, uint64_t size)
{
	static const char start[] = {
		ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, 0
	};
	const Elf64_Ehdr *header = &sections->header;

	*sections = (struct sections){ .file = reader_over(data, size) };
	if (size < sizeof *header || strncmp(data, start, strlen(start)) != 0)
		return false;
	memcpy(&sections->header, data, sizeof *header);
	if (header->e_shentsize != sizeof(Elf64_Shdr) || !header->e_shoff)
		return false;

	/* It holds the numbers that are too large for the file's header. */
	Elf64_Shdr first = sections_header(sections, 0);

	sections->count = header->e_shnum ?: (uint32_t)first.sh_size;
	sections->names_index =
		header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
	if (!sections->names_index || sections->names_index >= sections->count ||
	    stored_header(sections, sections->count - 1).failed)
		return false;
	sections->names = sections_contents(sections, sections->names_index);
	return !sections->names.failed;
}

uint32_t sections_find(const struct sections *sections, const char *name)
{
	for (uint32_t i = 1; i < sections->count; i++) {
		struct reader text = reader_slice(
			&sections->names, sections_header(sections, i).sh_name, strlen(name) + 1);

		if (!text.failed && memcmp(text.data, name, text.size) == 0)
			return i;
	}
	return 0;
}
