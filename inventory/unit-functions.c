/* The CUDA functions that a unit uses, and what cocl puts in their place. */
#include "rewrite/survey.h"
#include "rewrite/triage.h"
#include "tools/nm/cuda-report.h"

/* FUNCTIONS is an object, by name. The first word on a function stands. */
static void add_function(json_t **functions, const char *name, const struct api_function *api,
			 bool is_static)
{
	if (json_object_get(*functions, name))
		return;

	/* clang-format off */
	cli_json_set(functions, name,
		     json_pack("{so ss ss ss? ss?}",
			       "name", cli_json_text(name),
			       "linkage", is_static ? "static" : "imported",
			       "support", api_support_name(api ? api->support : API_UNSUPPORTED),
			       "equivalent", api ? api->symbol : NULL,
			       "library", api ? api_libraries[api->family].soname : NULL));
	/* clang-format on */
}

static bool add_surveyed(json_t **functions, const char *path, struct error *error)
{
	struct tables tables = { 0 };
	struct survey survey = { 0 };
	struct image image;
	bool done = image_open(&image, path, error) && tables_read(&tables, &image, error) &&
		    survey_take(&survey, &image, &tables, error);
	const struct cuda_function *all = ITEMS(struct cuda_function, survey.functions);

	for (size_t i = 0; done && i < ITEM_COUNT(struct cuda_function, survey.functions); i++)
		if (all[i].used)
			add_function(functions, all[i].name, all[i].api, !all[i].import);
	survey_release(&survey);
	tables_release(&tables);
	image_close(&image);
	return done;
}

/* Only a survey can tell which functions of a static cudart are used. False if none was made. */
static bool add_linked(json_t **functions, const char *path)
{
	enum file_role role = triage_file(path);
	struct original original;
	struct error error;

	if (role == ROLE_NVIDIAS || role == ROLE_OURS)
		return false;

	bool surveyed = original_open(&original, path, &error) &&
			add_surveyed(functions, original.path, &error);

	if (!surveyed && role != ROLE_CODE) {
		error_set(&error, NULL, 0, "%s; only its imports are listed", error.text);
		cli_warn(&error);
	}
	original_close(&original);
	return surveyed;
}

/* The libraries that nothing of ours replaces are not in the API table. */
static bool is_of_other_library(const char *name)
{
	const struct api_library *library = api_library_of_function(name);

	return library && library->treatment != API_REPLACED;
}

/* A survey has already given those of the API table. */
static void add_imports(json_t **functions, const struct object *object, bool surveyed)
{
	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct symbol *symbol = &object->symbols[i];

		if (symbol->place != PLACE_UNDEFINED)
			continue;

		const struct api_function *api = api_find_for_toolkit(symbol->name, 0);

		if (api ? !surveyed : is_of_other_library(symbol->name))
			add_function(functions, symbol->name, api, false);
	}
}

json_t *unit_functions(struct unit *unit)
{
	const struct object *object = &unit->object;
	json_t *functions = json_object();
	struct object dynamic;
	struct error error;

	if (object->machine == EM_CUDA || (object->type != ET_EXEC && object->type != ET_DYN)) {
		add_imports(&functions, object, false);
		return values_by_key(functions);
	}

	bool surveyed = !unit->member->name && add_linked(&functions, unit->input->path);

	if (object_read_elf(&dynamic, unit->member, TABLE_DYNAMIC, &unit->arena, &error))
		add_imports(&functions, &dynamic, surveyed);
	else
		unit_fail(unit, &error);
	return values_by_key(functions);
}
