#include "rewrite/verdict.h"

struct findings {
	const char *path;
	void (*warn)(const struct error *warning);
	size_t count;
};

static void add_finding(struct findings *findings, const char *subject, const char *predicate)
{
	struct error warning;

	findings->count++;
	error_set(&warning, findings->path, 0, "%s%s%s", subject, *predicate ? " " : "", predicate);
	findings->warn(&warning);
}

static bool depends_on_toolkit(const struct cuda_function *function)
{
	const unsigned int oldest_toolkit = 1;
	const struct api_function *oldest = api_find_for_toolkit(function->name, oldest_toolkit);

	return oldest && oldest != function->api;
}

const char *verdict_on_function(const struct survey *survey, const struct cuda_function *function)
{
	if (!function->api || function->api->support == API_UNSUPPORTED)
		return "is not supported: calls to it will fail";
	if (!survey->toolkit_version && depends_on_toolkit(function))
		return "differs between CUDA versions, and this file's is not known: assuming the newest";
	return NULL;
}

static void judge_function(struct findings *findings, const struct survey *survey,
			   const struct cuda_function *function)
{
	const char *problem = function->used ? verdict_on_function(survey, function) : NULL;

	if (problem)
		add_finding(findings, function->name, problem);
}

static void judge(struct findings *findings, const struct survey *survey)
{

	FOR_EACH (library, &survey->libraries)
		if (!library.replaced && !library.dropped)
			add_finding(findings, library.soname,
				    "is not supported: the output still needs it");
	FOR_EACH (function, &survey->functions)
		judge_function(findings, survey, &function);
	FOR_EACH (refusal, &survey->refusals)
		add_finding(findings, refusal.reason, "");
	if (survey->awaits_device_link)
		add_finding(
			findings, "code built with -rdc=true",
			"is translated only at run time, unless the linked file is patched too");
}

void verdict_warn(const struct survey *survey, const char *path,
		  const struct rewrite_options *options)
{
	struct findings findings = { .path = path, .warn = options->warn };

	judge(&findings, survey);
}

bool survey_found_cuda(const struct survey *survey)
{
	return survey->functions.count || survey->libraries.count || survey->modules.count ||
	       survey->refusals.count || survey->awaits_device_link;
}

bool verdict_accept(const struct survey *survey, const char *path,
		    const struct rewrite_options *options, struct error *error)
{
	struct findings findings = { .path = path, .warn = options->warn };

	if (options->observe)
		options->observe(survey, path, options->context);
	if (survey->refusals.count && !survey->kernels.count && !survey->awaits_device_link)
		return error_set(error, path, 0, "none of its kernels can be translated: %s",
				 survey->refusals.items[0].reason);
	if (!survey_found_cuda(survey) && !options->self_contained && !options->leads_to_cuda)
		return error_set(error, path, 0, "neither holds nor calls CUDA code");
	if (!options->strict)
		return true;
	judge(&findings, survey);
	return !findings.count ||
	       error_set(error, path, 0, "not patched, because of --strict and %zu warning%s",
			 findings.count, findings.count == 1 ? "" : "s");
}
