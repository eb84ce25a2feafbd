/*
 * The file has two segments, and each address equals its offset:
 *
 *   read, write     the headers, the dynamic section, and a slot for each jump
 *   read, execute   the jumps, and the loader's tables
 *
 * Of N jumps, number I imports its target as symbol 1 + I, and is defined as symbol 1 + N + I.
 */
#include "facade/library-file.h"

#include <elf.h>
#include <string.h>

enum {
	PAGE_BYTES = 4096,
	JUMP_BYTES = 16,
	SEGMENT_COUNT = 4,
	TAGS_BESIDE_NEEDED = 18,
	OWN_VERSION = 2,
	TARGET_VERSION = 3,
	VERSION_HIDDEN = 0x8000,
	BLOOM_WORDS = 256,
	BLOOM_SHIFT = 14,
	INT3 = 0xcc,
};

struct writer {
	const struct library_file *library;
	uint32_t count;
	struct buffer *file;
	struct buffer strings;
	struct buffer tags;
	uint32_t *names; /* where each jump's is among the strings */
	uint32_t text;
	uint64_t slots;
	uint64_t code;
	uint64_t strings_address;
};

#define ADD(buffer, type, ...) buffer_add(buffer, &(type){ __VA_ARGS__ }, sizeof(type))

static uint32_t add_string(struct writer *writer, const char *text)
{
	uint32_t offset = (uint32_t)writer->strings.size;

	buffer_add(&writer->strings, text, strlen(text) + 1);
	return offset;
}

static void add_tag(struct writer *writer, int64_t tag, uint64_t value)
{
	ADD(&writer->tags, Elf64_Dyn, tag, { value });
}

static void start_table(struct writer *writer, int64_t tag)
{
	buffer_align(writer->file, sizeof(uint64_t));
	add_tag(writer, tag, writer->file->size);
}

static uint32_t gnu_hash(const char *name)
{
	uint32_t hash = 5381;

	while (*name)
		hash = hash * 33 + (uint8_t)*name++;
	return hash;
}

static uint32_t system_v_hash(const char *name)
{
	uint32_t hash = 0;

	while (*name) {
		hash = (hash << 4) + (uint8_t)*name++;
		hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
	}
	return hash;
}

static void write_symbols(struct writer *writer)
{
	const uint8_t function = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC);
	const struct jump *jumps = writer->library->jumps.items;

	start_table(writer, DT_SYMTAB);
	add_tag(writer, DT_SYMENT, sizeof(Elf64_Sym));
	ADD(writer->file, Elf64_Sym, 0);
	for (uint32_t i = 0; i < writer->count; i++)
		ADD(writer->file, Elf64_Sym, .st_name = add_string(writer, jumps[i].target),
		    .st_info = function);
	for (uint32_t i = 0; i < writer->count; i++) {
		writer->names[i] = add_string(writer, jumps[i].name);
		ADD(writer->file, Elf64_Sym, .st_name = writer->names[i], .st_info = function,
		    .st_shndx = 1, .st_value = writer->code + (uint64_t)i * JUMP_BYTES,
		    .st_size = JUMP_BYTES);
	}
}

/* One bucket will do, since the Bloom filter turns away nearly all other libraries' names. */
static void write_hash_table(struct writer *writer)
{
	const uint32_t first = 1 + writer->count;
	const uint32_t header[] = { 1, first, BLOOM_WORDS, BLOOM_SHIFT };
	const struct jump *jumps = writer->library->jumps.items;
	uint64_t bloom[BLOOM_WORDS] = { 0 };

	for (uint32_t i = 0; i < writer->count; i++) {
		uint32_t hash = gnu_hash(jumps[i].name);

		bloom[hash / 64 % BLOOM_WORDS] |=
			UINT64_C(1) << hash % 64 | UINT64_C(1) << (hash >> BLOOM_SHIFT) % 64;
	}
	start_table(writer, DT_GNU_HASH);
	buffer_add(writer->file, header, sizeof header);
	buffer_add(writer->file, bloom, sizeof bloom);
	buffer_add_u32(writer->file, first);
	for (uint32_t i = 0; i < writer->count; i++)
		buffer_add_u32(writer->file,
			       (gnu_hash(jumps[i].name) & ~1U) | (i + 1 == writer->count));
}

static void define_version(struct writer *writer, uint16_t index, const char *name)
{
	bool is_base = index == VER_NDX_GLOBAL;

	ADD(writer->file, Elf64_Verdef, .vd_version = VER_DEF_CURRENT,
	    .vd_flags = is_base ? VER_FLG_BASE : 0, .vd_ndx = index, .vd_cnt = 1,
	    .vd_hash = system_v_hash(name), .vd_aux = sizeof(Elf64_Verdef),
	    .vd_next = is_base ? sizeof(Elf64_Verdef) + sizeof(Elf64_Verdaux) : 0);
	ADD(writer->file, Elf64_Verdaux, .vda_name = add_string(writer, name));
}

static void write_versions(struct writer *writer)
{
	const struct library_file *library = writer->library;

	start_table(writer, DT_VERSYM);
	buffer_add_u16(writer->file, VER_NDX_LOCAL);
	for (uint32_t i = 0; i < writer->count; i++)
		buffer_add_u16(writer->file, TARGET_VERSION);
	for (uint32_t i = 0; i < writer->count; i++)
		buffer_add_u16(writer->file, OWN_VERSION);

	start_table(writer, DT_VERDEF);
	add_tag(writer, DT_VERDEFNUM, 2);
	define_version(writer, VER_NDX_GLOBAL, library->soname);
	define_version(writer, OWN_VERSION, library->version);

	/* Hidden, the need is not met by a program's own function of the same name. */
	start_table(writer, DT_VERNEED);
	add_tag(writer, DT_VERNEEDNUM, 1);
	ADD(writer->file, Elf64_Verneed, .vn_version = VER_NEED_CURRENT, .vn_cnt = 1,
	    .vn_file = add_string(writer, library->needed.items[0]),
	    .vn_aux = sizeof(Elf64_Verneed));
	ADD(writer->file, Elf64_Vernaux, .vna_hash = system_v_hash(library->target_version),
	    .vna_other = TARGET_VERSION | VERSION_HIDDEN,
	    .vna_name = add_string(writer, library->target_version));
}

static void write_relocations(struct writer *writer)
{
	start_table(writer, DT_RELA);
	add_tag(writer, DT_RELASZ, writer->count * sizeof(Elf64_Rela));
	add_tag(writer, DT_RELAENT, sizeof(Elf64_Rela));
	for (uint32_t i = 0; i < writer->count; i++)
		ADD(writer->file, Elf64_Rela, .r_offset = writer->slots + i * sizeof(uint64_t),
		    .r_info = ELF64_R_INFO(1 + i, R_X86_64_GLOB_DAT));
}

static void write_strings(struct writer *writer)
{
	const struct library_file *library = writer->library;

	FOR_EACH (needed, &library->needed)
		add_tag(writer, DT_NEEDED, add_string(writer, needed));
	add_tag(writer, DT_SONAME, add_string(writer, library->soname));
	if (library->text)
		writer->text = add_string(writer, library->text);
	/* Unlike DT_RUNPATH, this comes before LD_LIBRARY_PATH. */
	if (library->search_path)
		add_tag(writer, DT_RPATH, add_string(writer, library->search_path));
	start_table(writer, DT_STRTAB);
	add_tag(writer, DT_STRSZ, writer->strings.size);
	writer->strings_address = writer->file->size;
	buffer_add(writer->file, writer->strings.data, writer->strings.size);
}

/* Returns the address of the next instruction. */
static uint64_t put_instruction(struct writer *writer, uint64_t address, const char *opcode,
				uint64_t operand, bool is_relative)
{
	size_t length = strlen(opcode);
	uint64_t next = address + length + sizeof(uint32_t);
	uint32_t stored = (uint32_t)(is_relative ? operand - next : operand);

	memcpy(mempcpy(writer->file->data + address, opcode, length), &stored, sizeof stored);
	return next;
}

static void put_jump(struct writer *writer, uint32_t index)
{
	const struct jump *jump = &writer->library->jumps.items[index];
	uint64_t address = writer->code + (uint64_t)index * JUMP_BYTES;

	memset(writer->file->data + address, INT3, JUMP_BYTES);
	if (jump->is_constructor)
		add_tag(writer, DT_INIT, address);
	if (jump->kind == JUMP_WITH_NAME) /* lea name(%rip), %rdi */
		address = put_instruction(writer, address, "\x48\x8d\x3d",
					  writer->strings_address + writer->names[index], true);
	if (jump->kind == JUMP_WITH_NUMBER) /* mov $number, %edi */
		address = put_instruction(writer, address, "\xbf", jump->number, false);
	if (jump->kind == JUMP_WITH_TEXT) /* lea text(%rip), %r9 */
		address = put_instruction(writer, address, "\x4c\x8d\x0d",
					  writer->strings_address + writer->text, true);
	/* jmp *slot(%rip) */
	put_instruction(writer, address, "\xff\x25", writer->slots + index * sizeof(uint64_t),
			true);
}

static Elf64_Phdr segment(uint32_t type, uint32_t flags, uint64_t start, uint64_t end)
{
	uint64_t alignment = type == PT_LOAD ? PAGE_BYTES : sizeof(uint64_t);

	return (Elf64_Phdr){
		type, flags, start, start, start, end - start, end - start, alignment
	};
}

static void put_headers(struct writer *writer, uint64_t dynamic)
{
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof header,
		.e_ehsize = sizeof header,
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = SEGMENT_COUNT,
	};
	const Elf64_Phdr segments[SEGMENT_COUNT] = {
		segment(PT_LOAD, PF_R | PF_W, 0, writer->code),
		segment(PT_LOAD, PF_R | PF_X, writer->code, writer->file->size),
		segment(PT_DYNAMIC, PF_R | PF_W, dynamic, writer->slots),
		segment(PT_GNU_STACK, PF_R | PF_W, 0, 0),
	};

	memcpy(mempcpy(writer->file->data, &header, sizeof header), segments, sizeof segments);
	memcpy(writer->file->data + dynamic, writer->tags.data, writer->tags.size);
}

static bool write_parts(struct writer *writer)
{
	const uint64_t dynamic = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr);
	const uint64_t tag_limit = writer->library->needed.count + TAGS_BESIDE_NEEDED;

	writer->slots = dynamic + tag_limit * sizeof(Elf64_Dyn);
	writer->code = align_up(writer->slots + writer->count * sizeof(uint64_t), PAGE_BYTES);
	buffer_extend(writer->file, writer->code + (uint64_t)writer->count * JUMP_BYTES);
	add_string(writer, "");
	add_tag(writer, DT_FLAGS_1, DF_1_NODELETE);
	write_symbols(writer);
	write_hash_table(writer);
	write_versions(writer);
	write_relocations(writer);
	write_strings(writer);
	if (writer->file->failed || writer->strings.failed)
		return false;
	for (uint32_t i = 0; i < writer->count; i++)
		put_jump(writer, i);
	if (writer->tags.failed)
		return false;
	put_headers(writer, dynamic);
	return true;
}

bool library_file_write(const struct library_file *library, struct buffer *file)
{
	struct writer writer = {
		.library = library,
		.count = library->jumps.count,
		.file = file,
		.names = calloc(library->jumps.count, sizeof *writer.names),
	};
	bool done = writer.names && !library->needed.failed && !library->jumps.failed &&
		    write_parts(&writer);

	free(writer.names);
	buffer_release(&writer.strings);
	buffer_release(&writer.tags);
	return done;
}
