#include "run/cudart-map.h"

#include <stdio.h>
#include <string.h>

#include "rewrite/survey.h"
#include "rewrite/x86.h"
#include "run/helper.h"

/* The stubs go one after another in the bodies of the functions. 0 if those are full. */
static uint64_t place_stub(const struct survey *survey, uint32_t *function, uint64_t *taken)
{
	for (; *function < survey->functions.count; ++*function, *taken = 0) {
		const struct cuda_function *host = &survey->functions.items[*function];

		if (*taken + CUDART_STUB_BYTES <= host->spare_size) {
			*taken += CUDART_STUB_BYTES;
			return host->jump_site + X86_JUMP_SIZE + *taken - CUDART_STUB_BYTES;
		}
	}
	return 0;
}

static bool add_functions(struct buffer *map, const struct survey *survey,
			  const struct image *image, struct error *error)
{
	const struct cudart_map header = { survey->toolkit_version, survey->functions.count };
	uint32_t host = 0;
	uint64_t taken = 0;

	buffer_add(map, &header, sizeof header);
	FOR_EACH (function, &survey->functions) {
		struct cudart_function row = { .entry = function.jump_site,
					       .stub = place_stub(survey, &host, &taken) };
		struct reader code = image_read_at(image, row.entry);

		if (!row.stub || code.size < sizeof row.bytes_at_entry)
			return error_set(error, image->path, 0,
					 "cannot redirect %s: it has no room for a jump",
					 function.name);
		memcpy(row.bytes_at_entry, code.data, sizeof row.bytes_at_entry);
		snprintf(row.symbol, sizeof row.symbol, "%s",
			 function.api ? function.api->symbol : function.name);
		buffer_add(map, &row, sizeof row);
	}
	return (!survey_failed(survey) && !map->failed) || image_out_of_memory(image, error);
}

bool cudart_map_make(struct buffer *map, const struct image *image, const struct tables *tables,
		     struct error *error)
{
	struct survey survey = { 0 };
	bool done = image_find_bundle(image) || survey_static_cudart(&survey, image, tables, error);

	survey_look_up_functions(&survey);
	done = done && add_functions(map, &survey, image, error);
	survey_release(&survey);
	return done;
}
