#include "rewrite/code-map.h"

#include <stdlib.h>
#include <string.h>

/*
 * How every linker starts .eh_frame_hdr: version 1, a 4-byte relative pointer to .eh_frame, a
 * 4-byte count, and a sorted table of 4-byte offsets from the header.
 */
static const uint8_t unwind_header[] = { 1, 0x1b, 0x03, 0x3b };

/* An FDE holds its size, its CIE, the distance to its function and that function's size. */
static void add_routine(struct code_map *map, uint64_t address, uint64_t description)
{
	const struct routine *all = map->routines.items;
	size_t count = map->routines.count;
	struct reader fields = image_read_at(map->image, description);
	struct routine routine = { .address = address };

	reader_take(&fields, 2 * sizeof(uint32_t));

	uint64_t start = description + fields.position;

	start += (int32_t)reader_u32(&fields);
	routine.size = reader_u32(&fields);
	if (!fields.failed && start == address && routine.size &&
	    routine.size <= image_read_at(map->image, address).size &&
	    (!count || all[count - 1].address + all[count - 1].size <= address))
		LIST_ADD(NULL, &map->routines, routine);
}

static void read_unwind_table(struct code_map *map)
{
	const Elf64_Phdr *segment = image_find_segment(map->image, PT_GNU_EH_FRAME);

	if (!segment)
		return;

	struct reader table = image_read_at(map->image, segment->p_vaddr);
	const uint8_t *header = reader_take(&table, sizeof unwind_header + sizeof(uint32_t));

	if (!header || memcmp(header, unwind_header, sizeof unwind_header) != 0)
		return;
	for (uint32_t count = reader_u32(&table); count && !table.failed; count--) {
		uint64_t address = segment->p_vaddr + (int32_t)reader_u32(&table);

		add_routine(map, address, segment->p_vaddr + (int32_t)reader_u32(&table));
	}
}

/* This orders relocations too, since each starts with its address. */
static int compare_addresses(const void *key, const void *item)
{
	uint64_t first = *(const uint64_t *)key;
	uint64_t second = *(const uint64_t *)item;

	return (first > second) - (first < second);
}

static int compare_with_routine(const void *key, const void *item)
{
	return compare_addresses(key, &((const struct routine *)item)->address);
}

/* A library reaches even its own exported symbols through the GOT. */
static void read_relocations(struct code_map *map, const struct tables *tables)
{
	size_t count;
	const Elf64_Rela *all = tables_relocations(tables, TABLE_RELOCATIONS, &count);

	for (size_t index = 0; index < count; index++) {
		Elf64_Rela relocation = all[index];
		uint32_t type = ELF64_R_TYPE(relocation.r_info);

		if (type == R_X86_64_GLOB_DAT)
			relocation.r_addend =
				tables_symbol(tables, ELF64_R_SYM(relocation.r_info))->st_value;
		if (type == R_X86_64_GLOB_DAT || type == R_X86_64_RELATIVE)
			LIST_ADD(NULL, &map->relocations, relocation);
	}
	if (map->relocations.count)
		qsort(map->relocations.items, map->relocations.count, sizeof *all,
		      compare_addresses);
}

bool code_map_open(struct code_map *map, const struct image *image, const struct tables *tables,
		   struct error *error)
{
	*map = (struct code_map){ .image = image };
	read_unwind_table(map);
	read_relocations(map, tables);
	if (map->routines.failed || map->relocations.failed)
		return image_out_of_memory(image, error);
	return decoder_open(&map->decoder, image, error);
}

void code_map_close(struct code_map *map)
{
	decoder_close(&map->decoder);
	LIST_RELEASE(&map->routines);
	LIST_RELEASE(&map->relocations);
}

struct routine *code_map_routine(const struct code_map *map, uint64_t address)
{
	if (!map->routines.count)
		return NULL;
	return bsearch(&address, map->routines.items, map->routines.count, sizeof(struct routine),
		       compare_with_routine);
}

/* lld leaves a pointer's value only in its relocation. DT_RELR leaves it only in place. */
uint64_t code_map_pointer(const struct code_map *map, uint64_t address)
{
	struct reader slot = image_read_at(map->image, address);
	const Elf64_Rela *relocation = NULL;

	if (!slot.failed && map->relocations.count)
		relocation = bsearch(&address, map->relocations.items, map->relocations.count,
				     sizeof *relocation, compare_addresses);
	return relocation ? (uint64_t)relocation->r_addend : reader_u64(&slot);
}

static bool read_operand(const struct code_map *map, const cs_insn *instruction,
			 const cs_x86_op *operand, struct reference *reference)
{
	bool is_branch = cs_insn_group(map->decoder.handle, instruction, CS_GRP_CALL) ||
			 cs_insn_group(map->decoder.handle, instruction, CS_GRP_JUMP);

	reference->kind = is_branch ? REFERENCE_BRANCH : REFERENCE_ADDRESS;
	if (operand->type == X86_OP_IMM) {
		reference->target = operand->imm;
		if (!is_branch && (map->image->header.e_type != ET_EXEC ||
				   image_read_at(map->image, operand->imm).failed))
			reference->kind = REFERENCE_NUMBER;
	} else if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP) {
		reference->target = instruction->address + instruction->size + operand->mem.disp;
		if (instruction->id != X86_INS_LEA)
			reference->target = code_map_pointer(map, reference->target);
	} else {
		return false;
	}
	return !is_branch || !range_holds(reference->routine->address, reference->routine->size,
					  reference->target);
}

bool code_map_next_reference(struct code_map *map, struct reference *reference)
{
	while (reference->decoded < reference->routine->size) {
		const cs_insn *instruction =
			decoder_at(&map->decoder, reference->routine->address + reference->decoded);

		if (!instruction)
			return false;
		reference->decoded += instruction->size;

		const cs_x86 *detail = &instruction->detail->x86;

		/* The source comes last. */
		if (detail->op_count &&
		    read_operand(map, instruction, &detail->operands[detail->op_count - 1],
				 reference))
			return true;
	}
	return false;
}

uint64_t code_map_first_branch(struct code_map *map, const struct routine *routine)
{
	struct reference reference = { .routine = routine };

	while (code_map_next_reference(map, &reference))
		if (reference.kind == REFERENCE_BRANCH)
			return reference.target;
	return 0;
}

bool code_map_refers_to(struct code_map *map, const struct routine *routine, uint64_t target)
{
	struct reference reference = { .routine = routine };

	while (code_map_next_reference(map, &reference))
		if (reference.kind != REFERENCE_NUMBER && reference.target == target)
			return true;
	return false;
}

bool code_map_may_refer(const struct code_map *map, const struct routine *routine,
			address_test *test, const void *context)
{
	const uint8_t *code = image_read_at(map->image, routine->address).data;
	bool fixed_addresses = map->image->header.e_type == ET_EXEC;
	int32_t operand;

	for (uint64_t offset = 1; offset + sizeof operand <= routine->size; offset++) {
		uint8_t before = code[offset - 1];
		bool is_memory = (before & 0xc7) == 0x05; /* x(%rip) */
		bool is_branch = before == 0xe8 || before == 0xe9 || (before & 0xf0) == 0x80;

		memcpy(&operand, code + offset, sizeof operand);

		uint64_t target = routine->address + offset + sizeof operand + operand;

		if (((is_memory || is_branch) && test(map, target, context)) ||
		    (is_memory && test(map, code_map_pointer(map, target), context)) ||
		    (fixed_addresses && test(map, (uint32_t)operand, context)))
			return true;
	}
	return false;
}
