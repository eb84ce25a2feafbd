/*
 * Only the ELF header of an object is overwritten. The sections that grow, the bundle, the section
 * headers and the undo record follow the original bytes. No symbol or section changes its index.
 */
#include <inttypes.h>
#include <string.h>

#include "libfatbin/hash.h"
#include "rewrite/links.h"
#include "rewrite/object.h"
#include "rewrite/undo.h"

#define ALIGNMENT 8

/* The linker may put the section at the start of a segment, where a bundle marks a patched file. */
#define BUNDLE_MARGIN 8

/* A copy of the section's bytes, which will take their place. */
static struct buffer *grow(struct object_patch *object, size_t index)
{
	struct reader original = image_read_section(&object->image, &object->image.sections[index]);

	if (!object->grown[index].data)
		buffer_add(&object->grown[index], original.data, original.size);
	return &object->grown[index];
}

static uint32_t add_string(struct object_patch *object, size_t section, const char *text)
{
	struct buffer *strings = grow(object, section);
	uint32_t offset = strings->size;

	buffer_add(strings, text, strlen(text) + 1);
	return offset;
}

static struct buffer *grow_symbols(struct object_patch *object)
{
	return grow(object, object->symbols - object->image.sections);
}

/* Where libcocl has one form of a function for each toolkit, ask for the right one. */
static void rename_imports(struct object_patch *object)
{
	FOR_EACH (function, &object->survey.functions) {
		if (!function.api || strcmp(function.api->symbol, function.name) == 0)
			continue;

		struct buffer *symbols = grow_symbols(object);

		object->has_new_imports = true;
		if (!symbols->failed)
			((Elf64_Sym *)symbols->data)[function.import].st_name =
				add_string(object, object->symbols->sh_link, function.api->symbol);
	}
}

/* A local symbol would shift the others. This one's name is shared only by equal bundles. */
static uint32_t add_bundle_symbol(struct object_patch *object, uint16_t section)
{
	struct buffer *strings = grow(object, object->symbols->sh_link);
	struct buffer *symbols = grow_symbols(object);
	Elf64_Sym symbol = {
		.st_name = strings->size,
		.st_info = ELF64_ST_INFO(STB_WEAK, STT_OBJECT),
		.st_other = STV_HIDDEN,
		.st_shndx = section,
		.st_value = BUNDLE_MARGIN,
		.st_size = object->bundle.size,
	};

	buffer_printf(strings, "__cocl_kernels_%016" PRIx64,
		      stored_hash(object->bundle.data, object->bundle.size));
	buffer_extend(strings, 1);
	buffer_add(symbols, &symbol, sizeof symbol);
	return symbols->size / sizeof symbol - 1;
}

static void point_wrappers_at(struct object_patch *object, uint32_t symbol)
{
	struct buffer *table = grow(object, object->wrapper_relocations - object->image.sections);

	FOR_EACH (wrapper, &object->wrappers) {
		Elf64_Rela relocation = {
			.r_offset = wrapper + WRAPPER_SECOND_POINTER,
			.r_info = ELF64_R_INFO(symbol, R_X86_64_64),
		};

		buffer_add(table, &relocation, sizeof relocation);
	}
}

/* Align the tail's end, and return its offset in the file. */
static uint64_t next_offset(struct object_patch *object)
{
	uint64_t end = object->image.file.size + object->tail.size;

	buffer_extend(&object->tail, -end % ALIGNMENT);
	return align_up(end, ALIGNMENT);
}

static Elf64_Shdr add_bundle(struct object_patch *object)
{
	Elf64_Shdr section = {
		.sh_name =
			add_string(object, object->image.header.e_shstrndx, OBJECT_BUNDLE_SECTION),
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC,
		.sh_offset = next_offset(object),
		.sh_size = BUNDLE_MARGIN + object->bundle.size,
		.sh_addralign = ALIGNMENT,
	};

	buffer_extend(&object->tail, BUNDLE_MARGIN);
	buffer_add(&object->tail, object->bundle.data, object->bundle.size);
	point_wrappers_at(object, add_bundle_symbol(object, object->image.section_count));
	return section;
}

/* A linker that finds LTO bytecode beside the code compiles that, with the old imports. */
static void hide_bytecode(const struct image *image, Elf64_Shdr *section)
{
	const char *name = image_section_name(image, section);

	if (strncmp(name, ".gnu.lto_", strlen(".gnu.lto_")) != 0 && strcmp(name, ".llvm.lto") != 0)
		return;
	section->sh_name += strlen(".");
	section->sh_flags |= SHF_EXCLUDE;
}

static void place_grown_sections(struct object_patch *object, struct buffer *headers)
{
	for (size_t index = 0; index < object->image.section_count; index++) {
		const struct buffer *bytes = &object->grown[index];
		Elf64_Shdr section = object->image.sections[index];

		if (bytes->size) {
			section.sh_offset = next_offset(object);
			section.sh_size = bytes->size;
			buffer_add(&object->tail, bytes->data, bytes->size);
		}
		if (object->has_new_imports)
			hide_bytecode(&object->image, &section);
		object->tail.failed |= bytes->failed;
		buffer_add(headers, &section, sizeof section);
	}
}

/* HEADERS lacks only the undo record's, whose name is at UNDO_NAME. */
static void place_headers(struct object_patch *object, const struct buffer *headers,
			  uint32_t undo_name)
{
	Elf64_Ehdr header = object->image.header;
	struct buffer record = { 0 };

	header.e_shoff = next_offset(object);
	header.e_shnum = headers->size / sizeof(Elf64_Shdr) + 1;
	plan_add_copy(&object->plan, 0, &header, sizeof header);
	undo_encode_object(&object->plan, &record);

	Elf64_Shdr undo = {
		.sh_name = undo_name,
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_EXCLUDE,
		.sh_offset = header.e_shoff + header.e_shnum * sizeof undo,
		.sh_size = record.size,
		.sh_addralign = 1,
	};

	buffer_add(&object->tail, headers->data, headers->size);
	buffer_add(&object->tail, &undo, sizeof undo);
	buffer_add(&object->tail, record.data, record.size);
	object->tail.failed |= headers->failed || record.failed;
	buffer_release(&record);
}

bool object_plan(struct object_patch *object, struct error *error)
{
	struct image *image = &object->image;
	bool has_bundle = object->survey.modules.count && object->wrappers.count;
	struct buffer headers = { 0 };
	Elf64_Shdr bundle = { 0 };

	object->plan = (struct plan){ .base = image->file.data, .base_size = image->file.size };
	object->grown = arena_allocate(&image->arena, image->section_count, sizeof *object->grown);
	if (!object->grown)
		return image_out_of_memory(image, error);
	rename_imports(object);
	if (has_bundle)
		bundle = add_bundle(object);

	uint32_t undo_name = add_string(object, image->header.e_shstrndx, ".cocl.undo");

	place_grown_sections(object, &headers);
	if (has_bundle)
		buffer_add(&headers, &bundle, sizeof bundle);
	place_headers(object, &headers, undo_name);
	buffer_release(&headers);
	if (object->tail.failed)
		return image_out_of_memory(image, error);
	plan_add(&object->plan, image->file.size, object->tail.data, object->tail.size);
	return plan_finish(&object->plan, image->path, error);
}
