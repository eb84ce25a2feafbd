#include "rewrite/image.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "lib/text.h"
#include "libfatbin/bundle.h"

/* No x86-64 process has an address this high, so sums of addresses and sizes cannot overflow. */
#define ADDRESS_LIMIT (UINT64_C(1) << 47)

/* Leaves room for what patching adds, below the counts that need ELF's extended numbering. */
#define HEADER_COUNT_LIMIT 65000

bool image_damaged(const struct image *image, const char *part, struct error *error)
{
	return error_set(error, image->path, 0, "is damaged: cannot read %s", part);
}

bool image_out_of_memory(const struct image *image, struct error *error)
{
	return error_set(error, image->path, ENOMEM, "cannot go on");
}

/* Check that a part lies in the file, and count it as content. */
static bool add_extent(struct image *image, uint64_t offset, uint64_t size, const char *part,
		       struct error *error)
{
	if (offset > image->file.size || size > image->file.size - offset)
		return error_set(error, image->path, 0,
				 "is truncated: the file ends before %s does", part);
	if (size)
		image->content_size = MAX(image->content_size, offset + size);
	return true;
}

static bool read_header(struct image *image, struct error *error)
{
	const Elf64_Ehdr *header = &image->header;

	if (!file_starts_with(&image->file, ELFMAG) &&
	    (file_starts_with(&image->file, "#!") || text_ends(image->path, ".py")))
		return error_set(error, image->path, 0,
				 "is not an ELF file, but a script: start it with cocl-run");
	if (!file_starts_with(&image->file, ELFMAG))
		return error_set(error, image->path, 0, "is not an ELF file");
	if (!add_extent(image, 0, sizeof *header, "the ELF header", error))
		return false;
	memcpy(&image->header, image->file.data, sizeof *header);

	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_machine != EM_X86_64)
		return error_set(error, image->path, 0,
				 "is for another machine: only x86-64 files can be patched");
	return true;
}

/* A count of 0 means that the first section header has it, unless a stripper cleared it. */
static bool has_extended_count(const struct image *image)
{
	struct reader file = reader_over(image->file.data, image->file.size);
	struct reader first = reader_slice(&file, image->header.e_shoff, sizeof(Elf64_Shdr));

	reader_take(&first, offsetof(Elf64_Shdr, sh_size));
	return image->header.e_type == ET_REL || reader_u64(&first);
}

/* libelf passes over a table that is cut short, so look at the counts first. */
static bool count_headers(struct image *image, struct error *error)
{
	const Elf64_Ehdr *header = &image->header;

	image->segment_count = header->e_phnum;
	image->section_count = header->e_shoff ? header->e_shnum : 0;
	if ((header->e_type != ET_REL &&
	     (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phoff < sizeof *header)) ||
	    (image->section_count && header->e_shentsize != sizeof(Elf64_Shdr)))
		return image_damaged(image, "its ELF header", error);
	if (MAX(image->segment_count, image->section_count) > HEADER_COUNT_LIMIT ||
	    (header->e_shoff && !header->e_shnum && has_extended_count(image)))
		return error_set(error, image->path, 0, "has more than %d sections or segments",
				 HEADER_COUNT_LIMIT);
	return add_extent(image, header->e_phoff, image->segment_count * sizeof(Elf64_Phdr),
			  "the program header table", error) &&
	       (!image->section_count ||
		add_extent(image, header->e_shoff, image->section_count * sizeof(Elf64_Shdr),
			   "the section header table", error));
}

static bool read_segments(struct image *image, struct error *error)
{
	for (size_t index = 0; index < image->segment_count; index++) {
		Elf64_Phdr *segment = &image->segments[index];

		if (!gelf_getphdr(image->elf, index, segment) ||
		    segment->p_vaddr >= ADDRESS_LIMIT || segment->p_memsz >= ADDRESS_LIMIT ||
		    (segment->p_type == PT_LOAD && segment->p_filesz > segment->p_memsz))
			return image_damaged(image, "its program headers", error);
		/* Only the address of RELRO matters, and strip gives that of mold a wrong offset.
		 */
		if (segment->p_filesz && segment->p_type != PT_GNU_RELRO &&
		    !add_extent(image, segment->p_offset, segment->p_filesz, "a segment", error))
			return false;
	}
	return true;
}

static bool read_sections(struct image *image, struct error *error)
{
	size_t names = image->header.e_shstrndx;

	for (size_t index = 0; index < image->section_count; index++) {
		Elf64_Shdr *section = &image->sections[index];

		if (!gelf_getshdr(elf_getscn(image->elf, index), section))
			return image_damaged(image, "its section headers", error);
		if (section->sh_type != SHT_NOBITS &&
		    !add_extent(image, section->sh_offset, section->sh_size, "a section", error))
			return false;
	}
	if (image->section_count &&
	    (names >= image->section_count || image->sections[names].sh_type != SHT_STRTAB))
		return image_damaged(image, "its section names", error);
	return true;
}

static bool read_tables(struct image *image, struct error *error)
{
	if (!count_headers(image, error))
		return false;

	elf_version(EV_CURRENT);
	image->elf = elf_memory((char *)image->file.data, image->file.size);
	if (elf_kind(image->elf) != ELF_K_ELF)
		return image_damaged(image, "its ELF header", error);

	image->segments =
		arena_allocate(&image->arena, image->segment_count + 1, sizeof(Elf64_Phdr));
	image->sections =
		arena_allocate(&image->arena, image->section_count + 1, sizeof(Elf64_Shdr));
	if (!image->segments || !image->sections)
		return image_out_of_memory(image, error);
	return read_segments(image, error) && read_sections(image, error);
}

static bool read_image(struct image *image, bool takes_objects, struct error *error)
{
	if (!read_header(image, error))
		return false;

	uint16_t type = image->header.e_type;

	if (type != ET_EXEC && type != ET_DYN && (type != ET_REL || !takes_objects))
		return error_set(error, image->path, 0, "is not an executable or a shared library");
	return read_tables(image, error);
}

bool image_open(struct image *image, const char *path, struct error *error)
{
	*image = (struct image){ .path = path };
	return file_map(&image->file, path, error) && read_image(image, false, error);
}

bool image_open_bytes(struct image *image, const struct mapped_file *bytes, const char *path,
		      struct error *error)
{
	*image = (struct image){ .path = path, .file = *bytes, .is_borrowed = true };
	return read_image(image, true, error);
}

void image_close(struct image *image)
{
	elf_end(image->elf);
	if (!image->is_borrowed)
		file_unmap(&image->file);
	arena_release(&image->arena);
	*image = (struct image){ 0 };
}

const Elf64_Phdr *image_find_segment(const struct image *image, uint32_t type)
{
	for (size_t index = 0; index < image->segment_count; index++)
		if (image->segments[index].p_type == type)
			return &image->segments[index];
	return NULL;
}

const Elf64_Shdr *image_find_section(const struct image *image, uint32_t type)
{
	for (size_t index = 0; index < image->section_count; index++)
		if (image->sections[index].sh_type == type)
			return &image->sections[index];
	return NULL;
}

const Elf64_Phdr *image_find_bundle(const struct image *image)
{
	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];

		if (segment->p_type == PT_LOAD && segment->p_filesz &&
		    bundle_has_magic(image->file.data + segment->p_offset, segment->p_filesz))
			return segment;
	}
	return NULL;
}

const char *image_section_name(const struct image *image, const Elf64_Shdr *section)
{
	const char *name = elf_strptr(image->elf, image->header.e_shstrndx, section->sh_name);

	return name ? name : "";
}

struct reader image_read_at(const struct image *image, uint64_t address)
{
	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];
		uint64_t skipped = address - segment->p_vaddr;

		if (segment->p_type == PT_LOAD &&
		    range_holds(segment->p_vaddr, segment->p_filesz, address))
			return reader_over(image->file.data + segment->p_offset + skipped,
					   segment->p_filesz - skipped);
	}
	return (struct reader){ .data = image->file.data, .failed = true };
}

struct reader image_read_section(const struct image *image, const Elf64_Shdr *section)
{
	if (section->sh_type == SHT_NOBITS)
		return reader_over(image->file.data, 0);
	return reader_over(image->file.data + section->sh_offset, section->sh_size);
}

bool image_is_debug_file(const struct image *image)
{
	const Elf64_Phdr *dynamic = image_find_segment(image, PT_DYNAMIC);

	return dynamic && !dynamic->p_filesz;
}
