/* The CUDA functions that a unit uses, and what cocl puts in their place. */
#include "inventory/unit-reading.h"
#include "rewrite/original.h"
#include "rewrite/triage.h"

/* The first word on a function stands. */
static void add_function(struct unit_reading *reading, const char *name,
			 const struct api_function *api, bool is_static)
{
	if (map_get_name(&reading->functions, name))
		return;

	struct unit_function function = { unit_keep(reading, name), api,
					  api ? api->support : API_UNSUPPORTED, is_static };

	*map_name_slot(reading->arena, &reading->functions, function.name) = reading;
	LIST_ADD(reading->arena, &reading->unit.functions, function);
}

struct used_functions {
	LIST_OF(struct cuda_function);
};

/* The survey holds its file, so what it finds is copied out to the scratch arena. */
static bool find_used(struct used_functions *used, const char *path, struct arena *scratch,
		      struct error *error)
{
	struct tables tables = { 0 };
	struct survey survey = { 0 };
	struct image image;
	bool done = image_open(&image, path, error) && tables_read(&tables, &image, error) &&
		    survey_take(&survey, &image, &tables, error);

	FOR_EACH (function, &survey.functions) {
		if (!done || !function.used)
			continue;
		function.name = arena_copy(scratch, function.name, strlen(function.name));
		done = (function.name && LIST_ADD(scratch, used, function)) ||
		       image_out_of_memory(&image, error);
	}
	survey_release(&survey);
	tables_release(&tables);
	image_close(&image);
	return done;
}

/* Only a survey can tell which functions of a static cudart are used. False if none was made. */
static bool add_linked(struct unit_reading *reading, const char *path)
{
	enum file_role role = triage_file(path);
	struct used_functions used = { 0 };
	struct original original;
	struct error error;

	if (role == ROLE_NVIDIAS || role == ROLE_OURS)
		return false;

	bool surveyed = original_open(&original, path, &error) &&
			find_used(&used, original.path, &reading->scratch, &error);

	original_close(&original);
	if (!surveyed && role != ROLE_CODE) {
		error_set(&error, NULL, 0, "%s; only its imports are listed", error.text);
		reading->input.reporter->warn(&error);
	}
	FOR_EACH (function, surveyed ? &used : NULL)
		add_function(reading, function.name, function.api, !function.import);
	return surveyed;
}

/* The libraries that nothing of ours replaces are not in the API table. */
static bool is_of_other_library(const char *name)
{
	const struct api_library *library = api_library_of_function(name);

	return library && library->treatment != API_REPLACED;
}

/* A survey has already given those of the API table. */
static void add_imports(struct unit_reading *reading, const struct object *object, bool surveyed)
{
	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct symbol *symbol = &object->symbols[i];

		if (symbol->place != PLACE_UNDEFINED)
			continue;

		const struct api_function *api = api_find_for_toolkit(symbol->name, 0);

		if (api ? !surveyed : is_of_other_library(symbol->name))
			add_function(reading, symbol->name, api, false);
	}
}

static void add_dynamic(struct unit_reading *reading)
{
	bool surveyed = !reading->member->name && add_linked(reading, reading->input.path);
	struct object dynamic;
	struct error error;

	if (object_read_elf(&dynamic, reading->member, TABLE_DYNAMIC, &reading->scratch, &error))
		add_imports(reading, &dynamic, surveyed);
	else
		fatbin_input_lose(&reading->input, &error);
}

void unit_read_functions(struct unit_reading *reading)
{
	const struct object *object = &reading->object;
	struct unit *unit = &reading->unit;

	reading->functions = (struct map){ 0 };
	if (object->machine == EM_CUDA || (object->type != ET_EXEC && object->type != ET_DYN))
		add_imports(reading, object, false);
	else
		add_dynamic(reading);
	if (unit->functions.count)
		qsort(unit->functions.items, unit->functions.count, sizeof *unit->functions.items,
		      unit_compare_names);
}
