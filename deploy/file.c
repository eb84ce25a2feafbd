#include "deploy/deploy.h"
#include "inventory/needs.h"
#include "rewrite/verdict.h"

static void note_lack_of_cuda(const struct survey *survey, const char *path UNUSED,
			      void *lacks_cuda)
{
	*(bool *)lacks_cuda = !survey_found_cuda(survey);
}

static void point_to_library(struct needs_finder *finder, const char *input, struct error *refusal)
{
	struct needs needs = needs_find_unpatched(finder, input);

	if (needs.count)
		error_set(refusal, NULL, 0, "%s, but its library %s seems to: use --bundle",
			  refusal->text, needs.items[0].path);
}

bool deploy_file(const char *input, const char *output, const struct deploy_options *options,
		 struct error *error)
{
	struct needs_finder finder = { 0 };
	bool lacks_cuda = false;
	struct rewrite_options rewriting = {
		.search_path = options->search_path,
		.strict = options->strict,
		.warn = options->reporter->warn,
		.observe = note_lack_of_cuda,
		.context = &lacks_cuda,
	};
	bool done = rewrite_patch(input, output, &rewriting, error);

	if (done)
		needs_warn_of_unpatched(&finder, output, NULL, options->reporter);
	else if (lacks_cuda)
		point_to_library(&finder, input, error);
	zone_release(&finder.zone);
	return done;
}
