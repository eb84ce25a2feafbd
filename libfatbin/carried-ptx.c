/*
 * No byte of the cubin moves. The texts and new copies of its tables follow it, in NVIDIA's order,
 * since whoever has no size takes the end of the last table for the end of the file.
 */
#include "libfatbin/carried-ptx.h"

#include <stddef.h>
#include <string.h>

#include "libfatbin/sections.h"

static const char section_name[] = ".cocl.ptx";

void texts_add(struct buffer *texts, const char *text, size_t size)
{
	buffer_add(texts, text, strnlen(text, size));
	buffer_extend(texts, 1);
}

const char *texts_next(struct reader *texts)
{
	while (reader_left(texts)) {
		const char *text = reader_text(texts);

		if (!text || *text)
			return text;
	}
	return NULL;
}

static bool open_cubin(struct sections *sections, const void *cubin, uint64_t size)
{
	return sections_open(sections, cubin, size) && sections->header.e_machine == EM_CUDA;
}

bool cubin_carried_ptx(const void *cubin, uint64_t size, struct reader *texts)
{
	struct sections sections;
	uint32_t index =
		open_cubin(&sections, cubin, size) ? sections_find(&sections, section_name) : 0;

	if (!index)
		return false;
	*texts = sections_contents(&sections, index);

	struct reader rest = *texts;

	return !texts->failed && texts_next(&rest) && texts->data[texts->size - 1] == '\0';
}

/* Returns the table's offset. */
static uint64_t add_sections(const struct sections *sections, const struct reader *table,
			     const struct buffer *texts, struct buffer *output, uint32_t *count)
{
	uint32_t index = sections_find(sections, section_name) ?: sections->count;
	Elf64_Shdr ours = { .sh_name = (uint32_t)sections->names.size,
			    .sh_type = SHT_PROGBITS,
			    .sh_offset = output->size,
			    .sh_size = texts->size,
			    .sh_addralign = 1 };

	*count = MAX(sections->count, index + 1);
	buffer_add(output, texts->data ?: "", texts->size);

	uint64_t names = output->size;

	buffer_add(output, sections->names.data, sections->names.size);
	buffer_add(output, section_name, sizeof section_name);
	buffer_align(output, sizeof(uint64_t));

	uint64_t offset = output->size;
	Elf64_Shdr *headers = buffer_extend(output, *count * sizeof *headers);

	if (!headers)
		return 0;
	memcpy(headers, table->data, table->size);
	headers[sections->names_index].sh_offset = names;
	headers[sections->names_index].sh_size += sizeof section_name;
	headers[index] = ours;
	if (*count >= SHN_LORESERVE)
		headers[0].sh_size = *count;
	return offset;
}

/* Two of the segments are the table itself. */
static void add_segments(Elf64_Ehdr *header, const struct reader *table, struct buffer *output)
{
	uint64_t offset = output->size;
	Elf64_Phdr *segments = header->e_phnum ? buffer_extend(output, table->size) : NULL;

	if (!segments)
		return;
	memcpy(segments, table->data, table->size);
	for (uint32_t i = 0; i < header->e_phnum; i++)
		if (segments[i].p_offset == header->e_phoff)
			segments[i].p_offset = offset;
	header->e_phoff = offset;
}

bool cubin_carry_ptx(const void *cubin, size_t size, const struct buffer *texts,
		     struct buffer *output)
{
	struct sections sections;
	uint32_t count;

	if (texts->failed || !open_cubin(&sections, cubin, size))
		return false;

	Elf64_Ehdr header = sections.header;
	struct reader section_table =
		reader_slice(&sections.file, header.e_shoff, sections.count * sizeof(Elf64_Shdr));
	struct reader segment_table =
		reader_slice(&sections.file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
	bool index_is_taken = sections_find(&sections, section_name) == sections.names_index;

	if (section_table.failed || segment_table.failed || index_is_taken)
		return false;
	buffer_add(output, cubin, size);
	header.e_shoff = add_sections(&sections, &section_table, texts, output, &count);
	header.e_shnum = count < SHN_LORESERVE ? (uint16_t)count : 0;
	add_segments(&header, &segment_table, output);
	if (output->failed)
		return false;
	memcpy(output->data, &header, sizeof header);
	return true;
}
