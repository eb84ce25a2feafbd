#include "deploy/deploy.h"
#include "rewrite/verdict.h"

struct file_job {
	const char *input;
	const struct reporter *reporter;
	bool lacks_cuda;
};

struct rewrite_options deploy_rewrite_options(const struct deploy_options *options)
{
	return (struct rewrite_options){ .search_path = options->search_path,
					 .strict = options->strict,
					 .embedding = options->embedding,
					 .warn = options->reporter->warn };
}

void deploy_show_module(const struct reporter *reporter, const char *path, size_t number,
			size_t count)
{
	if (number == 1)
		reporter->start(count);
	reporter->step(number, path);
}

void deploy_point_to_library(struct needs_finder *finder, const char *input, struct error *refusal)
{
	struct needs needs = needs_find_unpatched(finder, input);

	if (needs.count)
		error_set(refusal, NULL, 0, "%s, but its library %s seems to: use --bundle",
			  refusal->text, needs.items[0].path);
}

static void note_lack_of_cuda(const struct survey *survey, const char *path UNUSED, void *context)
{
	struct file_job *job = context;

	job->lacks_cuda = !survey_found_cuda(survey) && !survey->out_of_reach;
}

static void show_progress(size_t number, size_t count, void *context)
{
	const struct file_job *job = context;

	deploy_show_module(job->reporter, job->input, number, count);
}

bool deploy_file(const char *input, const char *output, const struct deploy_options *options,
		 struct error *error)
{
	struct rewrite_options rewriting = deploy_rewrite_options(options);
	struct file_job job = { .input = input, .reporter = options->reporter };
	struct needs_finder finder = { 0 };

	rewriting.observe = note_lack_of_cuda;
	rewriting.progress = show_progress;
	rewriting.context = &job;

	bool done = rewrite_patch(input, output, &rewriting, error);

	options->reporter->end();
	if (done)
		needs_warn_of_unpatched(&finder, output, NULL, options->reporter);
	else if (job.lacks_cuda)
		deploy_point_to_library(&finder, input, error);
	needs_finder_release(&finder);
	return done;
}
