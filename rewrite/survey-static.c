/* The API functions of a static cudart, and its version. */
#include <string.h>

#include "lib/scan.h"
#include "rewrite/routines.h"
#include "rewrite/survey.h"
#include "rewrite/x86.h"

/* ROOM is the distance to the next function. */
static uint64_t measure_spare(const struct image *image, const struct routine *routine,
			      uint64_t jump_site, uint64_t room)
{
	uint64_t size = MIN(MIN(routine->size, room), image_read_at(image, routine->address).size);
	uint64_t taken = jump_site + X86_JUMP_SIZE - routine->address;

	return jump_site && size > taken ? size - taken : 0;
}

static bool add_api_functions(struct survey *survey, const struct routines *routines,
			      struct decoder *decoder, struct error *error)
{
	const struct routine *all = routines->items;
	size_t count = routines->count;

	for (size_t index = 0; index < count; index++) {
		const struct routine *routine = &all[index];

		if (routine->kind != ROUTINE_CUDART_API)
			continue;

		uint64_t room = index + 1 < count ? all[index + 1].address - routine->address
						  : routine->size;
		struct cuda_function function = {
			.name = routine->name,
			.jump_site = decoder_find_jump_site(decoder, routine->address,
							    routine->size, room),
			.used = routine->used,
		};

		function.spare_size =
			measure_spare(decoder->image, routine, function.jump_site, room);
		if (function.jump_site)
			LIST_ADD(NULL, &survey->functions, function);
		else if (function.used)
			return error_set(error, decoder->image->path, 0,
					 "cannot redirect %s: it has no room for a jump",
					 routine->name);
		if (strcmp(routine->name, "cudaRuntimeGetVersion") == 0)
			survey->toolkit_version =
				decoder_find_version(decoder, routine->address, routine->size);
	}
	return true;
}

static bool imports_runtime(const struct survey *survey)
{
	FOR_EACH (function, &survey->functions)
		if (routine_is_named_like_api(function.name))
			return true;
	return false;
}

static bool holds_text(const struct image *image, const char *text)
{
	const uint8_t *start = image->file.data;

	return scan_find(start, start + image->content_size, text, strlen(text) + 1);
}

/* If the code shows no cudart, the symbols are those of something that stands in for one. */
static bool prefer_code(struct routines *routines, const struct image *image,
			const struct tables *tables, struct error *error)
{
	struct routines from_code = { 0 };

	if (!routines_from_code(&from_code, image, tables, error))
		return false;
	if (from_code.count) {
		LIST_RELEASE(routines);
		*routines = from_code;
	}
	return true;
}

static bool find_routines(struct routines *routines, const struct survey *survey,
			  const struct image *image, const struct tables *tables,
			  struct error *error)
{
	if (!routines_from_symbols(routines, image, error))
		return false;
	if (routines->count && !routines_have_gap(routines))
		return true;
	/* cudart holds the names of its errors, and of the driver that it loads. */
	if (!holds_text(image, "cudaErrorMissingConfiguration") ||
	    !holds_text(image, "libcuda.so.1"))
		return true;
	if (!prefer_code(routines, image, tables, error))
		return false;
	return routines->count || imports_runtime(survey) ||
	       error_set(
		       error, image->path, 0,
		       "seems to have a stripped static cudart, but its functions cannot be found");
}

bool survey_static_cudart(struct survey *survey, const struct image *image,
			  const struct tables *tables, struct error *error)
{
	struct routines routines = { 0 };
	struct decoder decoder = { 0 };
	bool done = find_routines(&routines, survey, image, tables, error);

	survey->static_cudart = routines.count;
	done = done && decoder_open(&decoder, image, error);
	if (done && survey->static_cudart) {
		routines_mark_used(&routines, &decoder);
		done = add_api_functions(survey, &routines, &decoder, error);
	}
	decoder_close(&decoder);
	LIST_RELEASE(&routines);
	return done;
}
