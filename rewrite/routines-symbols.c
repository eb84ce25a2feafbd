/* Tell a static cudart's functions from the program's by their names in the symbol table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "api/table.h"
#include "lib/text.h"
#include "rewrite/routines.h"

/* That of cudart's functions, so the padding between two is always less. */
#define FUNCTION_ALIGNMENT 16

static enum routine_kind classify(const char *name)
{
	if (api_find(name))
		return ROUTINE_CUDART_API;
	if (text_starts(name, "libcudart_static_") || text_starts(name, "__cudart") ||
	    text_starts(name, "_ZN6cudart"))
		return ROUTINE_CUDART_INTERNAL;
	return ROUTINE_PROGRAM;
}

/* Returns whether they show a whole cudart: strip -x drops those that the linker made local. */
static bool add_functions(struct routines *routines, const struct image *image,
			  const Elf64_Shdr *section, Elf_Data *symbols)
{
	bool registers = false;
	bool has_locals = false;
	GElf_Sym symbol;

	for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
			continue;

		const char *name = elf_strptr(image->elf, section->sh_link, symbol.st_name);

		if (!name)
			continue;

		struct routine routine = { name, symbol.st_value, symbol.st_size, classify(name),
					   false };

		LIST_ADD(NULL, routines, routine);
		registers |= strcmp(name, "__cudaRegisterFatBinary") == 0;
		has_locals |= GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
	}
	return registers && has_locals;
}

/* Of the names for one address, an API function's comes first. */
static int compare_routines(const void *left, const void *right)
{
	const struct routine *first = left;
	const struct routine *second = right;

	if (first->address != second->address)
		return first->address < second->address ? -1 : 1;
	if (first->kind != second->kind)
		return first->kind > second->kind ? -1 : 1;
	return strcmp(first->name, second->name);
}

static void sort_and_drop_aliases(struct routines *routines)
{
	struct routine *all = routines->items;
	size_t count = routines->count;
	size_t kept = 0;

	qsort(all, count, sizeof *all, compare_routines);
	for (size_t index = 0; index < count; index++)
		if (!kept || all[index].address != all[kept - 1].address)
			all[kept++] = all[index];
	routines->count = kept;
}

bool routine_is_named_like_api(const char *name)
{
	name += strspn(name, "_");
	return text_starts(name, "cuda") && isupper((unsigned char)name[strlen("cuda")]) &&
	       !strchr(name, '.');
}

/*
 * A newer cudart has API functions that our table lacks, but programs name their own helpers
 * cudaSomething too. Only cudart's lie between two functions that are known to be cudart's.
 */
static void find_unknown_api(struct routines *routines)
{
	struct routine *all = routines->items;
	size_t after_cudart = 0;

	for (size_t index = 0; index < routines->count; index++) {
		if (all[index].kind == ROUTINE_PROGRAM) {
			if (!routine_is_named_like_api(all[index].name))
				after_cudart = 0;
			continue;
		}
		for (size_t between = after_cudart; after_cudart && between < index; between++)
			all[between].kind = ROUTINE_CUDART_API;
		after_cudart = index + 1;
	}
}

bool routines_have_gap(const struct routines *routines)
{
	const struct routine *all = routines->items;

	for (size_t index = 1; index < routines->count; index++) {
		const struct routine *before = &all[index - 1];
		const struct routine *after = &all[index];

		if ((before->kind == ROUTINE_CUDART_API || after->kind == ROUTINE_CUDART_API) &&
		    after->address >= before->address + before->size + FUNCTION_ALIGNMENT)
			return true;
	}
	return false;
}

bool routines_from_symbols(struct routines *routines, const struct image *image,
			   struct error *error)
{
	const Elf64_Shdr *section = image_find_section(image, SHT_SYMTAB);

	if (!section)
		return true;

	Elf_Data *symbols = elf_getdata(elf_getscn(image->elf, section - image->sections), NULL);

	if (!symbols)
		return image_damaged(image, "its symbol table", error);

	bool has_cudart = add_functions(routines, image, section, symbols);

	if (routines->failed)
		return image_out_of_memory(image, error);
	if (!has_cudart) {
		LIST_RELEASE(routines);
		return true;
	}
	sort_and_drop_aliases(routines);
	find_unknown_api(routines);
	return true;
}
