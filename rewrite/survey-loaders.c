/* The libraries that a file may load while it runs, which only their names in it show. */
#include <ctype.h>
#include <string.h>

#include "api/compilers.h"
#include "lib/scan.h"
#include "lib/text.h"
#include "rewrite/survey.h"

#define LIBRARY_NAME_LIMIT 32

static const struct api_function our_dlopen = { .name = "dlopen",
						.symbol = "coclDlopen",
						.family = API_DRIVER };
static const struct api_function our_offload_register = { .name = "GOMP_offload_register_ver",
							  .symbol = "coclOffloadRegister",
							  .family = API_DRIVER };

bool function_is_loader(const struct cuda_function *function)
{
	return function->api == &our_dlopen || function->api == &our_offload_register;
}

bool library_is_compiler(const struct api_library *library)
{
	return library->link_name && text_fits(library->link_name, "nvrtc nvvm nvJitLink");
}

const struct api_library *library_named_at(const uint8_t *start, const uint8_t *end)
{
	char name[LIBRARY_NAME_LIMIT + sizeof ".so"];
	size_t left = end - start;
	size_t length = 0;

	while (length < MIN(left, LIBRARY_NAME_LIMIT) &&
	       (isalnum(start[length]) || start[length] == '_' || start[length] == '-'))
		length++;
	if (left - length < strlen(".so") || memcmp(start + length, ".so", strlen(".so")) != 0)
		return NULL;
	length += strlen(".so");
	memcpy(name, start, length);
	name[length] = '\0';
	return api_library_of_file(name);
}

static bool is_needed(const struct survey *survey, const struct api_library *library)
{
	FOR_EACH (needed, &survey->libraries)
		if (api_library_of_file(needed.soname) == library)
			return true;
	return false;
}

/* Returns whether the file names any library that we replace or wrap. */
static bool read_names(struct survey *survey, const struct mapped_file *file)
{
	const uint8_t *end = file->data + file->size;
	const uint8_t *kept = file->data;
	bool names_replaced = false;

	for (const uint8_t *at = file->data; (at = scan_find(at, end, "lib", strlen("lib")));
	     at++) {
		const struct api_library *library = library_named_at(at, end);

		if ((size_t)(at - kept) > SCAN_WINDOW) {
			scan_forget(kept, at - kept);
			kept = at;
		}
		if (library && library_is_compiler(library))
			survey->names_compiler = true;
		if (library &&
		    (library->treatment == API_REPLACED || api_library_is_wrapped(library)))
			names_replaced = true;
		if (library && library_is_vital(library) && !is_needed(survey, library) &&
		    !survey->out_of_reach)
			survey->out_of_reach = library;
	}
	return names_replaced;
}

bool library_is_vital(const struct api_library *library)
{
	return library->treatment == API_REPLACED && library != &api_libraries[API_NVTX] &&
	       !library_is_compiler(library);
}

static bool is_import_of(const struct tables *tables, size_t index, const struct api_function *ours)
{
	const Elf64_Sym *symbol = tables_symbol(tables, index);

	return symbol->st_shndx == SHN_UNDEF &&
	       strcmp(tables_string(tables, symbol->st_name), ours->name) == 0;
}

static void add_loader(struct survey *survey, const struct api_function *ours, size_t import)
{
	LIST_ADD(NULL, &survey->functions,
		 (struct cuda_function){ .name = ours->name, .api = ours, .import = import });
}

static void find_wrapped(struct survey *survey, const struct tables *tables)
{
	for (size_t index = 1; index < tables_symbol_count(tables); index++) {
		const Elf64_Sym *symbol = tables_symbol(tables, index);
		const char *name = tables_string(tables, symbol->st_name);
		const struct api_wrapper *wrapper =
			symbol->st_shndx == SHN_UNDEF ? api_find_wrapper(name) : NULL;

		if (wrapper)
			LIST_ADD(NULL, &survey->functions,
				 (struct cuda_function){ .name = name,
							 .api = &wrapper->import,
							 .import = index,
							 .used = true });
	}
}

void survey_loaders(struct survey *survey, const struct image *image, const struct tables *tables)
{
	const struct mapped_file *file = &image->file;
	bool names_replaced = read_names(survey, file);

	for (size_t index = 1; index < tables_symbol_count(tables); index++) {
		if (!is_import_of(tables, index, &our_dlopen))
			continue;
		survey->imports_dlopen = true;
		survey->out_of_reach = NULL;
		if (names_replaced)
			add_loader(survey, &our_dlopen, index);
	}
	/* GCC keeps the code that it offloads to NVIDIA's GPUs as plain text. */
	for (size_t index = 1; index < tables_symbol_count(tables); index++)
		if (is_import_of(tables, index, &our_offload_register) &&
		    scan_holds(file->data, file->size, ".address_size"))
			add_loader(survey, &our_offload_register, index);
	find_wrapped(survey, tables);
}
