#include "rewrite/survey.h"

#include <string.h>

void survey_release(struct survey *survey)
{
	LIST_RELEASE(&survey->libraries);
	LIST_RELEASE(&survey->functions);
	LIST_RELEASE(&survey->modules);
	LIST_RELEASE(&survey->refusals);
	LIST_RELEASE(&survey->kernels);
}

void survey_refuse(struct survey *survey, struct image *image, const char *name, const char *reason,
		   bool lacks_ptx)
{
	struct refused_kernel refusal = {
		.name = name ? arena_copy(&image->arena, name, strlen(name)) : NULL,
		.reason = arena_copy(&image->arena, reason, strlen(reason)),
		.lacks_ptx = lacks_ptx,
	};

	if (refusal.reason)
		LIST_ADD(NULL, &survey->refusals, refusal);
	else
		survey->refusals.failed = true;
}

/* The jump at such a function's entry would lead back to itself. */
static bool check_exports(const struct survey *survey, const struct image *image,
			  const struct tables *tables, struct error *error)
{
	for (size_t index = 0; survey->static_cudart && index < tables_symbol_count(tables);
	     index++) {
		const Elf64_Sym *symbol = tables_symbol(tables, index);
		const char *name = tables_string(tables, symbol->st_name);

		if (symbol->st_shndx != SHN_UNDEF && api_find(name))
			return error_set(error, image->path, 0,
					 "exports %s: a CUDA runtime cannot itself be patched",
					 name);
	}
	return true;
}

/* What was linked from patched objects may already import a toolkit's own form. */
static const struct api_function *find_function(const char *name, uint32_t toolkit_version)
{
	const struct api_function *function = api_find_for_toolkit(name, toolkit_version / 1000);

	for (size_t index = 0; !function && api_function_at(index); index++)
		if (strcmp(api_function_at(index)->symbol, name) == 0)
			function = api_function_at(index);
	return function;
}

void survey_look_up_functions(struct survey *survey)
{
	struct cuda_function *functions = survey->functions.items;

	for (size_t index = 0; index < survey->functions.count; index++)
		functions[index].api =
			find_function(functions[index].name, survey->toolkit_version);
}

bool survey_failed(const struct survey *survey)
{
	return survey->libraries.failed || survey->functions.failed || survey->modules.failed ||
	       survey->refusals.failed || survey->kernels.failed;
}

static bool survey_linked_code(struct survey *survey, struct image *image,
			       const struct tables *tables, struct error *error)
{
	struct link_members links = { 0 };
	bool done = links_find(&links, image, tables, error) &&
		    survey_device_code(survey, image, &links, error);

	LIST_RELEASE(&links);
	return done;
}

bool survey_take(struct survey *survey, struct image *image, const struct tables *tables,
		 struct error *error)
{
	*survey = (struct survey){ 0 };
	if (api_library_of_file(tables_string(tables, tables_tag(tables, DT_SONAME))))
		return error_set(
			error, image->path, 0,
			"is one of NVIDIA's own libraries: patch the program that uses it");

	survey_imports(survey, tables);
	if (!survey_static_cudart(survey, image, tables, error) ||
	    !check_exports(survey, image, tables, error) ||
	    !survey_linked_code(survey, image, tables, error))
		return false;
	survey_toolkit(survey, image, tables);
	survey_look_up_functions(survey);
	survey_loaders(survey, image, tables);
	return !survey_failed(survey) || image_out_of_memory(image, error);
}
