#include <string.h>

#include "rewrite/links.h"
#include "rewrite/object.h"

/* CUDA 11 writes PTX 7, CUDA 12 writes PTX 8, and so on. */
#define TOOLKIT_AHEAD_OF_PTX 4

struct symbol_clues {
	bool built_by_clang; /* whose PTX version says nothing of the headers that it read */
	bool is_cuda12;	     /* only its headers ask for cudaGetDeviceProperties_v2 */
};

static Elf_Data *section_data(const struct image *image, const Elf64_Shdr *section)
{
	return elf_getdata(elf_getscn(image->elf, section - image->sections), NULL);
}

/* An object does not name its libraries, so only a function's name shows one that we lack. */
static bool is_of_unreplaced_library(const char *name)
{
	const struct api_library *library = api_library_of_function(name);

	return library && library->treatment != API_REPLACED;
}

static bool survey_symbols(struct object_patch *object, struct symbol_clues *clues,
			   struct error *error)
{
	const struct image *image = &object->image;
	Elf_Data *symbols = section_data(image, object->symbols);
	GElf_Sym symbol;

	if (!symbols || object->symbols->sh_size % sizeof symbol ||
	    object->symbols->sh_link >= image->section_count ||
	    image->sections[object->symbols->sh_link].sh_type != SHT_STRTAB)
		return image_damaged(image, "its symbol table", error);
	for (int index = 1; gelf_getsym(symbols, index, &symbol); index++) {
		const char *name = elf_strptr(image->elf, object->symbols->sh_link, symbol.st_name);
		struct cuda_function function = { .name = name, .import = index, .used = true };

		if (!name)
			return image_damaged(image, "its symbol table", error);
		clues->built_by_clang |= strcmp(name, "__cuda_fatbin_wrapper") == 0;
		clues->is_cuda12 |= strcmp(name, "cudaGetDeviceProperties_v2") == 0;
		if (symbol.st_shndx == SHN_UNDEF &&
		    (api_find_for_toolkit(name, 0) || is_of_unreplaced_library(name)))
			LIST_ADD(NULL, &object->survey.functions, function);
		else if (strcmp(name, "__cudaRegisterFatBinary") == 0)
			return error_set(error, image->path, 0,
					 "defines %s: a CUDA runtime cannot itself be patched",
					 name);
	}
	return true;
}

/* The bytes that a relocation points at, or NULL. */
static const uint8_t *find_target(const struct object_patch *object, const GElf_Rela *relocation)
{
	const struct image *image = &object->image;
	GElf_Sym symbol;

	if (!gelf_getsym(section_data(image, object->symbols), GELF_R_SYM(relocation->r_info),
			 &symbol) ||
	    symbol.st_shndx >= image->section_count)
		return NULL;

	struct reader bytes = image_read_section(image, &image->sections[symbol.st_shndx]);

	reader_take(&bytes, symbol.st_value + relocation->r_addend);
	return reader_take(&bytes, 1);
}

/* Each wrapper has a relocation for its container, and one more if its second pointer is set. */
static void survey_wrappers(struct object_patch *object, struct link_members *links)
{
	const struct image *image = &object->image;
	Elf_Data *relocations = section_data(image, object->wrapper_relocations);
	struct reader section =
		image_read_section(image, &image->sections[object->wrapper_relocations->sh_info]);
	GElf_Rela relocation;

	for (int index = 0; gelf_getrela(relocations, index, &relocation); index++) {
		uint64_t offset = relocation.r_offset - WRAPPER_CONTAINER;
		struct reader wrapper = reader_slice(&section, offset, WRAPPER_SIZE);
		const uint8_t *container = find_target(object, &relocation);
		struct link_member link = { container, container };

		if (reader_u32(&wrapper) != FATBIN_WRAPPER_MAGIC)
			continue;
		if (reader_u32(&wrapper) == FATBIN_WRAPPER_LINKED)
			LIST_ADD(NULL, links, link);
		else
			LIST_ADD(NULL, &object->wrappers, offset);
	}
}

static const Elf64_Shdr *find_wrapper_relocations(const struct image *image)
{
	for (size_t index = 0; index < image->section_count; index++) {
		const Elf64_Shdr *section = &image->sections[index];

		if (section->sh_type == SHT_RELA && section->sh_info < image->section_count &&
		    strcmp(image_section_name(image, &image->sections[section->sh_info]),
			   ".nvFatBinSegment") == 0)
			return section;
	}
	return NULL;
}

static uint32_t infer_toolkit(const struct survey *survey, const struct symbol_clues *clues)
{
	if (clues->is_cuda12)
		return 12000;
	if (clues->built_by_clang || !survey->ptx_version)
		return 0;
	return (survey->ptx_version / 10 + TOOLKIT_AHEAD_OF_PTX) * 1000;
}

bool object_survey(struct object_patch *object, struct error *error)
{
	struct survey *survey = &object->survey;
	struct symbol_clues clues = { 0 };
	struct link_members links = { 0 };

	object->symbols = image_find_section(&object->image, SHT_SYMTAB);
	if (!object->symbols)
		return true;
	if (!survey_symbols(object, &clues, error))
		return false;
	object->wrapper_relocations = find_wrapper_relocations(&object->image);
	if (object->wrapper_relocations)
		survey_wrappers(object, &links);

	bool done = survey_device_code(survey, &object->image, &links, error);

	if (links.failed || object->wrappers.failed || survey_failed(survey))
		done = image_out_of_memory(&object->image, error);
	LIST_RELEASE(&links);
	survey->toolkit_version = infer_toolkit(survey, &clues);
	return done;
}

void object_release(struct object_patch *object)
{
	for (size_t index = 0; object->grown && index < object->image.section_count; index++)
		buffer_release(&object->grown[index]);
	plan_release(&object->plan);
	buffer_release(&object->tail);
	buffer_release(&object->bundle);
	LIST_RELEASE(&object->wrappers);
	survey_release(&object->survey);
	image_close(&object->image);
}
