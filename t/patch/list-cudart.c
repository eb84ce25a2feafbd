/* Print the functions that cocl-patch finds in a file's static cudart, and that cudart's version.
 */
#include <inttypes.h>
#include <stdio.h>

#include "rewrite/survey.h"

static void print_survey(const struct survey *survey)
{
	FOR_EACH (function, &survey->functions)
		printf("%s %" PRIx64 " %s\n", function.name, function.jump_site,
		       function.used ? "used" : "unused");
	printf("version %" PRIu32 "\n", survey->toolkit_version);
}

int main(int count, char **arguments)
{
	struct tables tables = { 0 };
	struct survey survey = { 0 };
	struct image image;
	struct error error;

	if (count != 2)
		return 2;

	bool done = image_open(&image, arguments[1], &error) &&
		    tables_read(&tables, &image, &error) &&
		    survey_static_cudart(&survey, &image, &tables, &error);

	if (done)
		print_survey(&survey);
	else
		fprintf(stderr, "%s\n", error.text);
	survey_release(&survey);
	tables_release(&tables);
	image_close(&image);
	return done ? 0 : 2;
}
