/*
 * A program may read its dynamic section through _DYNAMIC, whose address is fixed in its code, and
 * expects to see what the loader sees: DT_DEBUG, relocated addresses, and the l_ld of its link map.
 * So the section stays where it is if it can. GNU ld, gold and mold leave spare entries there. lld
 * leaves none: its section moves if nothing may refer to it, and else gives up entries that the
 * loader does without.
 */
#include "rewrite/dynamic-room.h"

#include <string.h>

/* An instruction may have this much after its distance from %rip, which counts from its end. */
#define IMMEDIATE_LIMIT 4

/* From the least missed: a hint, the lengths of two lists that mark their own ends, a constant. */
static const int64_t dispensable_tags[] = { DT_RELACOUNT, DT_VERDEFNUM, DT_VERNEEDNUM, DT_SYMENT };

/* The bytes of its entries, of the closing DT_NULL, and of the spare ones after that. */
static uint64_t measure_room(const struct image *image, const Elf64_Phdr *dynamic)
{
	struct reader bytes = image_read_at(image, dynamic->p_vaddr);
	bool is_closed = false;
	uint64_t room = 0;

	for (;;) {
		uint64_t tag = reader_u64(&bytes);

		reader_u64(&bytes);
		if (bytes.failed ||
		    (is_closed && (tag != DT_NULL || bytes.position > dynamic->p_filesz)))
			return room;
		is_closed = tag == DT_NULL;
		room = bytes.position;
	}
}

const uint8_t *dynamic_find_got_entry(const struct tables *tables, const struct image *image)
{
	uint64_t got = tables_tag(tables, DT_PLTGOT);
	struct reader entry = image_read_at(image, got);

	return got && reader_u64(&entry) == image_find_segment(image, PT_DYNAMIC)->p_vaddr
		       ? entry.data
		       : NULL;
}

static bool code_may_refer(const struct image *image, const Elf64_Phdr *segment,
			   const Elf64_Phdr *dynamic, uint64_t got)
{
	const uint8_t *code = image->file.data + segment->p_offset;
	bool fixed_addresses = image->header.e_type == ET_EXEC;
	int32_t operand;

	for (uint64_t offset = 1; offset + sizeof operand <= segment->p_filesz; offset++) {
		bool is_relative = (code[offset - 1] & 0xc7) == 0x05; /* x(%rip) */
		bool is_loaded = (code[offset - 1] & 0xf8) == 0xb8;   /* movabs $x@GOTOFF */

		memcpy(&operand, code + offset, sizeof operand);

		uint64_t target = segment->p_vaddr + offset + sizeof operand + operand;

		if ((is_relative &&
		     range_holds(dynamic->p_vaddr, dynamic->p_filesz, target + IMMEDIATE_LIMIT)) ||
		    (is_loaded &&
		     range_holds(dynamic->p_vaddr, dynamic->p_filesz, got + operand)) ||
		    (fixed_addresses && range_holds(dynamic->p_vaddr, dynamic->p_filesz, operand)))
			return true;
	}
	return false;
}

/* A pointer lies in the data itself, in the addend of its relocation, or in a dynamic symbol. */
static bool data_may_refer(const struct image *image, const Elf64_Phdr *segment, uint64_t address,
			   const uint8_t *got_entry)
{
	uint64_t headers_size = image->segment_count * sizeof(Elf64_Phdr);

	for (uint64_t offset = -segment->p_vaddr % sizeof address;
	     offset + sizeof address <= segment->p_filesz; offset += sizeof address) {
		const uint8_t *pointer = image->file.data + segment->p_offset + offset;

		if (memcmp(pointer, &address, sizeof address) == 0 && pointer != got_entry &&
		    !range_holds(image->header.e_phoff, headers_size, segment->p_offset + offset))
			return true;
	}
	return false;
}

/* This looks for the bytes of a reference. A chance match only keeps the section in its place. */
static bool may_refer(const struct tables *tables, const struct image *image,
		      const Elf64_Phdr *dynamic)
{
	const uint8_t *got_entry = dynamic_find_got_entry(tables, image);

	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];

		if (segment->p_type != PT_LOAD || !segment->p_filesz)
			continue;
		if (data_may_refer(image, segment, dynamic->p_vaddr, got_entry) ||
		    ((segment->p_flags & PF_X) &&
		     code_may_refer(image, segment, dynamic, tables_tag(tables, DT_PLTGOT))))
			return true;
	}
	return false;
}

static bool fits(const struct tables *tables, uint64_t room)
{
	return tables_dynamic_size(tables) + sizeof(Elf64_Dyn) <= room;
}

bool dynamic_close(struct tables *tables, const struct image *image, bool *stays,
		   struct error *error)
{
	const Elf64_Phdr *dynamic = image_find_segment(image, PT_DYNAMIC);
	uint64_t room = measure_room(image, dynamic);

	*stays = fits(tables, room) || may_refer(tables, image, dynamic);
	for (size_t index = 0; *stays && index < ARRAY_SIZE(dispensable_tags); index++)
		if (!fits(tables, room))
			tables_remove_tag(tables, dispensable_tags[index]);
	if (*stays && !fits(tables, room))
		return error_set(error, image->path, 0,
				 "refers to _DYNAMIC, which has no room for libcocl: "
				 "link it with GNU ld, which leaves spare entries there");
	do
		LIST_ADD(NULL, &tables->dynamic, (Elf64_Dyn){ .d_tag = DT_NULL });
	while (*stays && fits(tables, room) && !tables->dynamic.failed);
	return !tables_failed(tables) || image_out_of_memory(image, error);
}
