/* The CUDA libraries that a file needs, and the functions that it imports from them. */
#include <stdlib.h>
#include <string.h>

#include "rewrite/survey.h"

/* A program that was linked with -lcocl is patched too, to embed its kernels. */
bool library_is_replaced(const char *soname)
{
	const struct api_library *library = api_library_of_file(soname);

	for (size_t family = 0; family < API_FAMILY_COUNT; family++)
		if (strcmp(soname, api_libraries[family].soname) == 0)
			return true;
	return library && library->treatment != API_KEPT;
}

static void find_libraries(struct survey *survey, const struct tables *tables)
{
	FOR_EACH (entry, &tables->dynamic) {
		if (entry.d_tag != DT_NEEDED)
			continue;

		const char *soname = tables_string(tables, entry.d_un.d_val);
		const struct api_library *row = api_library_of_file(soname);

		if (!row)
			continue;

		struct cuda_library library = { .soname = soname,
						.replaced = row->treatment == API_REPLACED,
						.dropped = row->treatment == API_DROPPED,
						.compiles = library_is_compiler(row) };

		LIST_ADD(NULL, &survey->libraries, library);
		if (row == &api_libraries[API_RUNTIME])
			survey->toolkit_version = survey_version_in_name(soname);
	}
}

/* Whether NAME would come from a library that goes. cuBLASLt's may come by way of cuBLAS. */
static bool has_replaced_prefix(const struct survey *survey, const char *name)
{
	const struct api_library *home = api_library_of_function(name);

	if (!home || home->treatment == API_KEPT || home == &api_libraries[API_RUNTIME])
		return false;
	FOR_EACH (library, &survey->libraries)
		if (api_library_fits(api_library_of_file(library.soname), name))
			return true;
	return false;
}

void survey_imports(struct survey *survey, const struct tables *tables)
{
	find_libraries(survey, tables);
	for (size_t index = 1; index < tables_symbol_count(tables); index++) {
		const Elf64_Sym *symbol = tables_symbol(tables, index);

		if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
			continue;

		const char *name = tables_string(tables, symbol->st_name);
		const char *library = tables_symbol_library(tables, index);
		struct cuda_function function = { .name = name, .import = index, .used = true };

		if (library ? library_is_replaced(library)
			    : api_find_for_toolkit(name, 0) || has_replaced_prefix(survey, name))
			LIST_ADD(NULL, &survey->functions, function);
	}
}
