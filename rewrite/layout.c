#include "rewrite/layout.h"

#include <string.h>

#include "rewrite/undo.h"

#define PIECE_ALIGNMENT 16

bool layout_begin(struct layout *layout, const struct image *image, struct plan *plan,
		  struct error *error)
{
	uint64_t end = 0;

	for (size_t index = 0; index < image->segment_count; index++)
		if (image->segments[index].p_type == PT_LOAD)
			end = MAX(end,
				  image->segments[index].p_vaddr + image->segments[index].p_memsz);
	*layout = (struct layout){
		.image = image,
		.plan = plan,
		.header = image->header,
		.start_address = align_up(end, PAGE_ALIGNMENT),
		.start_offset = align_up(image->file.size, PAGE_ALIGNMENT),
	};
	for (size_t index = 0; index < image->segment_count; index++)
		LIST_ADD(NULL, &layout->segments, image->segments[index]);
	for (size_t index = 0; index < image->section_count; index++)
		LIST_ADD(NULL, &layout->sections, image->sections[index]);
	if (image->section_count) {
		const Elf64_Shdr *names = &image->sections[image->header.e_shstrndx];

		buffer_add(&layout->section_names, image->file.data + names->sh_offset,
			   names->sh_size);
	}
	return !(layout->segments.failed || layout->sections.failed) ||
	       image_out_of_memory(image, error);
}

void layout_release(struct layout *layout)
{
	LIST_RELEASE(&layout->segments);
	LIST_RELEASE(&layout->sections);
	buffer_release(&layout->section_names);
	LIST_RELEASE(&layout->vacated);
	buffer_release(&layout->undo_record);
}

static uint64_t offset_of(const struct layout *layout, uint64_t new_address)
{
	return new_address - layout->start_address + layout->start_offset;
}

static void place_segment(const struct layout *layout, Elf64_Phdr *segment, uint64_t address)
{
	segment->p_offset = offset_of(layout, address);
	segment->p_vaddr = address;
	segment->p_paddr = address;
}

static void resize_segment(Elf64_Phdr *segment, uint64_t size)
{
	segment->p_filesz = size;
	segment->p_memsz = size;
}

void layout_add_segment(struct layout *layout, uint64_t address, uint32_t flags)
{
	Elf64_Phdr *segment = &layout->added[layout->added_count++];

	*segment = (Elf64_Phdr){ .p_type = PT_LOAD, .p_flags = flags, .p_align = PAGE_ALIGNMENT };
	place_segment(layout, segment, address);
}

uint64_t layout_end(const struct layout *layout)
{
	if (!layout->added_count)
		return layout->start_address;

	const Elf64_Phdr *segment = &layout->added[layout->added_count - 1];

	return segment->p_vaddr + segment->p_memsz;
}

static uint64_t append_bytes(struct layout *layout, const void *data, uint64_t size)
{
	Elf64_Phdr *segment = &layout->added[layout->added_count - 1];
	uint64_t address = align_up(layout_end(layout), PIECE_ALIGNMENT);

	plan_add(layout->plan, offset_of(layout, address), data, size);
	resize_segment(segment, address + size - segment->p_vaddr);
	return address;
}

static void vacate(struct layout *layout, uint64_t address, uint64_t size)
{
	LIST_ADD(NULL, &layout->vacated, (struct address_range){ address, size });
}

/* NULL if memory runs out. */
static Elf64_Shdr *add_section(struct layout *layout, const char *name, uint32_t type)
{
	Elf64_Shdr section = {
		.sh_name = layout->section_names.size,
		.sh_type = type,
		.sh_addralign = sizeof(uint64_t),
	};

	if (!LIST_ADD(NULL, &layout->sections, section))
		return NULL;
	buffer_add(&layout->section_names, name, strlen(name) + 1);
	return &layout->sections.items[layout->sections.count - 1];
}

static Elf64_Shdr *section_for(struct layout *layout, const struct piece *piece)
{
	const struct image *image = layout->image;
	uint32_t access = layout->added[layout->added_count - 1].p_flags;

	for (size_t index = 0; piece->old_address && index < image->section_count; index++) {
		const Elf64_Shdr *old = &image->sections[index];

		if (old->sh_type == piece->type && old->sh_addr == piece->old_address &&
		    !old->sh_size == !piece->old_size)
			return &layout->sections.items[index];
	}

	Elf64_Shdr *section = add_section(layout, piece->name, piece->type);

	if (!section)
		return NULL;
	section->sh_flags =
		SHF_ALLOC | (access & PF_W ? SHF_WRITE : 0) | (access & PF_X ? SHF_EXECINSTR : 0);
	section->sh_entsize = piece->entry_size;
	section->sh_link = piece->link;
	return section;
}

uint64_t layout_place(struct layout *layout, const struct piece *piece, uint32_t *section_index)
{
	uint64_t address = append_bytes(layout, piece->data, piece->size);
	Elf64_Shdr *section = layout->image->section_count ? section_for(layout, piece) : NULL;

	vacate(layout, piece->old_address, piece->old_size);
	if (!section)
		return address;
	section->sh_addr = address;
	section->sh_offset = offset_of(layout, address);
	section->sh_size = piece->size;
	if (piece->info)
		section->sh_info = piece->info;
	if (section_index)
		*section_index = section - layout->sections.items;
	return address;
}

void layout_move_dynamic(struct layout *layout, uint64_t address, uint64_t size)
{
	size_t index = image_find_segment(layout->image, PT_DYNAMIC) - layout->image->segments;
	Elf64_Phdr *segment = &layout->segments.items[index];

	place_segment(layout, segment, address);
	resize_segment(segment, size);
}

/* Move the interpreter's name or a group of notes, with the headers that describe parts of it. */
static void move_segment(struct layout *layout, const Elf64_Phdr *old)
{
	const struct image *image = layout->image;
	uint64_t address = append_bytes(layout, image->file.data + old->p_offset, old->p_filesz);
	uint64_t distance = address - old->p_vaddr;

	vacate(layout, old->p_vaddr, old->p_filesz);
	for (size_t index = 0; index < image->segment_count; index++) {
		Elf64_Phdr *segment = &layout->segments.items[index];

		if ((segment->p_type == old->p_type || segment->p_type == PT_GNU_PROPERTY) &&
		    range_holds(old->p_vaddr, old->p_filesz, segment->p_vaddr))
			place_segment(layout, segment, segment->p_vaddr + distance);
	}
	for (size_t index = 0; index < image->section_count; index++) {
		Elf64_Shdr *section = &layout->sections.items[index];

		if (!(section->sh_flags & SHF_ALLOC) ||
		    !range_holds(old->p_vaddr, old->p_filesz, section->sh_addr))
			continue;
		section->sh_addr += distance;
		section->sh_offset = offset_of(layout, section->sh_addr);
	}
}

/* Whether the byte at OFFSET, in the segment LOAD, may be overwritten. */
static bool is_free(const struct layout *layout, const Elf64_Phdr *load, uint64_t offset)
{
	uint64_t address = offset - load->p_offset + load->p_vaddr;

	if (!range_holds(load->p_offset, load->p_filesz, offset))
		return false;
	FOR_EACH (section, &layout->sections)
		if (section.sh_type != SHT_NOBITS &&
		    range_holds(section.sh_offset, section.sh_size, offset))
			return false;
	FOR_EACH (range, &layout->vacated)
		if (range_holds(range.start, range.size, address))
			return true;
	return layout->sections.count || layout->image->file.data[offset] == 0;
}

/* The program headers grow where they are: anywhere else, they do not survive strip. */
static bool make_room_for_headers(struct layout *layout, struct error *error)
{
	const struct image *image = layout->image;
	uint64_t start = image->header.e_phoff + image->segment_count * sizeof(Elf64_Phdr);
	uint64_t size = layout->added_count * sizeof(Elf64_Phdr);
	const Elf64_Phdr *load = NULL;

	for (size_t index = 0; index < image->segment_count; index++) {
		Elf64_Phdr segment = layout->segments.items[index];

		if (segment.p_type == PT_LOAD &&
		    range_holds(segment.p_offset, segment.p_filesz, start))
			load = &image->segments[index];
		if ((segment.p_type == PT_INTERP || segment.p_type == PT_NOTE) &&
		    segment.p_filesz && range_holds(start, size, segment.p_offset) &&
		    segment.p_offset < image->file.size)
			move_segment(layout, &segment);
	}
	for (uint64_t offset = start; offset < start + size; offset++)
		if (!load || !is_free(layout, load, offset))
			return error_set(
				error, image->path, 0,
				"has no room for more program headers: what follows them cannot move");
	return true;
}

/* The loader wants PT_LOAD headers in the order of their addresses. The last may still grow. */
static void plan_program_headers(struct layout *layout)
{
	Elf64_Ehdr *header = &layout->header;
	Elf64_Phdr *segments = layout->segments.items;
	size_t count = layout->segments.count;
	size_t split = 0;

	header->e_phnum = count + layout->added_count;
	for (size_t index = 0; index < count; index++) {
		if (segments[index].p_type == PT_LOAD)
			split = index + 1;
		if (segments[index].p_type == PT_PHDR)
			resize_segment(&segments[index], header->e_phnum * sizeof *segments);
	}
	plan_add(layout->plan, header->e_phoff, segments, split * sizeof *segments);
	plan_add(layout->plan, header->e_phoff + split * sizeof *segments, layout->added,
		 layout->added_count * sizeof *segments);
	plan_add(layout->plan, header->e_phoff + (split + layout->added_count) * sizeof *segments,
		 segments + split, (count - split) * sizeof *segments);
}

/* Symbols such as _DYNAMIC follow their sections. Returns whether SYMBOL changed. */
static bool move_symbol(const struct layout *layout, Elf64_Sym *symbol)
{
	if (symbol->st_shndx >= layout->image->section_count)
		return false;

	const Elf64_Shdr *before = &layout->image->sections[symbol->st_shndx];
	const Elf64_Shdr *after = &layout->sections.items[symbol->st_shndx];

	if (before->sh_addr == after->sh_addr ||
	    !range_holds(before->sh_addr, before->sh_size + 1, symbol->st_value))
		return false;
	symbol->st_value += after->sh_addr - before->sh_addr;
	if (symbol->st_size && symbol->st_size == before->sh_size)
		symbol->st_size = after->sh_size;
	return true;
}

static void plan_symbols(struct layout *layout)
{
	const Elf64_Shdr *table = image_find_section(layout->image, SHT_SYMTAB);
	Elf64_Sym symbol;

	for (size_t index = 0; table && index < table->sh_size / sizeof symbol; index++) {
		uint64_t offset = table->sh_offset + index * sizeof symbol;

		memcpy(&symbol, layout->image->file.data + offset, sizeof symbol);
		if (move_symbol(layout, &symbol))
			plan_add_copy(layout->plan, offset, &symbol, sizeof symbol);
	}
}

static uint64_t appended_size(const struct image *image)
{
	return image->file.size - image->content_size;
}

/* The padding that gives a copy of the appended data at END the original's place in its page. */
static uint64_t padding_before_copy(const struct image *image, uint64_t end)
{
	return appended_size(image) ? (image->content_size - end) % PAGE_ALIGNMENT : 0;
}

/* Every edit of the input must be planned by now. Returns the offset of the segment's end. */
static uint64_t place_undo_record(struct layout *layout)
{
	struct buffer *bytes = &layout->undo_record;
	struct piece piece = { .name = ".cocl.undo", .type = SHT_PROGBITS };
	uint64_t start = offset_of(layout, align_up(layout_end(layout), PIECE_ALIGNMENT));
	struct buffer record = { 0 };

	undo_encode_linked(layout->plan, &record);
	if (!layout->image->section_count)
		buffer_extend(bytes, padding_before_copy(layout->image, start + record.size));
	buffer_add(bytes, record.data, record.size);
	bytes->failed |= record.failed;
	buffer_release(&record);
	piece.data = bytes->data;
	piece.size = bytes->size;
	layout_place(layout, &piece, NULL);
	return start + bytes->size;
}

/* Plan the section names and headers at OFFSET. Returns the offset of their end. */
static uint64_t plan_section_headers(struct layout *layout, uint64_t offset)
{
	Elf64_Ehdr *header = &layout->header;
	Elf64_Shdr *names = &layout->sections.items[header->e_shstrndx];
	uint64_t table = offset + layout->section_names.size;
	uint64_t table_size = layout->sections.count * sizeof *names;

	table += padding_before_copy(layout->image, table + table_size);
	names->sh_offset = offset;
	names->sh_size = layout->section_names.size;
	header->e_shoff = align_up(table, sizeof(uint64_t));
	header->e_shnum = layout->sections.count;
	plan_add(layout->plan, offset, layout->section_names.data, names->sh_size);
	plan_add(layout->plan, header->e_shoff, layout->sections.items, table_size);
	return header->e_shoff + table_size;
}

bool layout_finish(struct layout *layout, struct error *error)
{
	const struct image *image = layout->image;

	if (!make_room_for_headers(layout, error))
		return false;
	plan_program_headers(layout);
	plan_symbols(layout);
	layout->header.e_shoff = 0;
	layout->header.e_shnum = 0;
	plan_add(layout->plan, 0, &layout->header, sizeof layout->header);

	uint64_t end = place_undo_record(layout);

	if (image->section_count)
		end = plan_section_headers(layout, end);
	plan_add(layout->plan, end, image->file.data + image->content_size, appended_size(image));
	undo_set_sizes(&layout->undo_record, end + appended_size(image), appended_size(image));

	if (layout->sections.failed || layout->section_names.failed || layout->vacated.failed ||
	    layout->undo_record.failed)
		return image_out_of_memory(image, error);
	return plan_finish(layout->plan, image->path, error);
}
