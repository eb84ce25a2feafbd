/*
 * Find the API functions of a static cudart that the program refers to.
 *
 * Decoding a large library would take most of the time of a patch, so this looks for the bytes of
 * a reference instead. A chance match costs only a warning: every function is redirected anyway.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/scan.h"
#include "rewrite/routines.h"

struct scan {
	struct decoder *decoder;
	struct routine *routines;
	size_t count;
	uint64_t lowest; /* of the addresses of API functions */
	uint64_t highest;
};

static int compare_address(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct routine *routine = item;

	if (address < routine->address)
		return -1;
	return address - routine->address >= MAX(routine->size, 1);
}

static struct routine *find_routine(const struct scan *scan, uint64_t address)
{
	return bsearch(&address, scan->routines, scan->count, sizeof *scan->routines,
		       compare_address);
}

/* The API function at TO, if it is not yet known to be used and FROM is outside cudart. */
static struct routine *find_new_use(const struct scan *scan, uint64_t from, uint64_t to)
{
	if (to < scan->lowest || to > scan->highest)
		return NULL;

	struct routine *target = find_routine(scan, to);

	if (!target || target->address != to || target->kind != ROUTINE_CUDART_API || target->used)
		return NULL;

	const struct routine *source = find_routine(scan, from);

	return !source || source->kind == ROUTINE_PROGRAM ? target : NULL;
}

static void note_reference(const struct scan *scan, uint64_t from, uint64_t to)
{
	struct routine *target = find_new_use(scan, from, to);

	if (target)
		target->used = true;
}

/* Fixed addresses are small numbers, which ordinary code often spells by chance. So decode. */
static void note_fixed_address(const struct scan *scan, uint64_t from, uint64_t to)
{
	struct routine *target = find_new_use(scan, from, to);

	if (!target)
		return;

	const struct routine *source = find_routine(scan, from);
	/* Outside any known function, as in the PLT, allow only for an opcode of one byte. */
	uint64_t start = source ? source->address : from - 1;

	target->used = decoder_may_hold_number(scan->decoder, start, from, to);
}

/* OPERAND has at least two bytes before it. */
static bool is_relative_operand(const uint8_t *operand)
{
	return operand[-1] == 0xe8 ||					/* call */
	       operand[-1] == 0xe9 ||					/* jmp */
	       (operand[-2] == 0x0f && (operand[-1] & 0xf0) == 0x80) || /* jcc */
	       (operand[-2] == 0x8d && (operand[-1] & 0xc7) == 0x05);	/* lea x(%rip) */
}

static void scan_code(const struct scan *scan, const Elf64_Phdr *segment, const uint8_t *code,
		      bool fixed_addresses)
{
	int32_t operand;

	for (uint64_t offset = 2; offset + sizeof operand <= segment->p_filesz; offset++) {
		uint64_t address = segment->p_vaddr + offset;

		memcpy(&operand, code + offset, sizeof operand);
		if (is_relative_operand(code + offset))
			note_reference(scan, address, address + sizeof operand + operand);
		if (fixed_addresses)
			note_fixed_address(scan, address, (uint32_t)operand);
	}
}

/*
 * A pointer lies in the data itself, or in the addend of its relocation. Where addresses are not
 * fixed, read-only data can hold only the second kind: the rest, such as a cubin's offsets, is
 * chance.
 */
static void scan_pointers(const struct scan *scan, const Elf64_Phdr *segment, const uint8_t *data,
			  bool fixed_addresses)
{
	bool only_addends = !fixed_addresses && !(segment->p_flags & PF_W);
	uint64_t pointer = 0;

	for (uint64_t offset = -segment->p_vaddr % sizeof pointer;
	     offset + sizeof pointer <= segment->p_filesz; offset += sizeof pointer) {
		bool is_addend = pointer == ELF64_R_INFO(0, R_X86_64_RELATIVE);

		memcpy(&pointer, data + offset, sizeof pointer);
		if (is_addend || !only_addends)
			note_reference(scan, segment->p_vaddr + offset, pointer);
		if (offset >= SCAN_WINDOW && offset % SCAN_WINDOW < sizeof pointer)
			scan_forget(data + offset - SCAN_WINDOW, SCAN_WINDOW);
	}
}

void routines_mark_used(struct routines *routines, struct decoder *decoder)
{
	const struct image *image = decoder->image;
	struct scan scan = {
		.decoder = decoder,
		.routines = routines->items,
		.count = routines->count,
		.lowest = UINT64_MAX,
	};

	for (size_t index = 0; index < scan.count; index++) {
		if (scan.routines[index].kind != ROUTINE_CUDART_API)
			continue;
		scan.lowest = MIN(scan.lowest, scan.routines[index].address);
		scan.highest = scan.routines[index].address;
	}
	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];

		if (segment->p_type != PT_LOAD || !segment->p_filesz)
			continue;

		const uint8_t *bytes = image->file.data + segment->p_offset;

		if (segment->p_flags & PF_X)
			scan_code(&scan, segment, bytes, image->header.e_type == ET_EXEC);
		scan_pointers(&scan, segment, bytes, image->header.e_type == ET_EXEC);
	}
}
