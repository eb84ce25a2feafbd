#include "rewrite/verdict.h"

#include <inttypes.h>

#include "libfatbin/container-ptx.h"

struct findings {
	const char *path;
	void (*warn)(const struct error *warning);
	size_t limit; /* on warnings, or 0 */
	size_t count;
};

static void add_finding(struct findings *findings, const char *subject, const char *predicate)
{
	struct error warning;

	if (++findings->count > findings->limit && findings->limit)
		return;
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
		if (!library.replaced && !library.dropped && !library.compiles)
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

static bool lacks_some_ptx(const struct survey *survey)
{
	FOR_EACH (refusal, &survey->refusals)
		if (refusal.lacks_ptx)
			return true;
	return false;
}

void verdict_warn(const struct survey *survey, const char *path,
		  const struct rewrite_options *options)
{
	struct findings findings = { path, options->warn, options->warning_limit, 0 };
	struct error warning;

	judge(&findings, survey);
	if (findings.limit && findings.count > findings.limit) {
		error_set(&warning, path, 0, "and %zu more: --check --verbose lists them",
			  findings.count - findings.limit);
		options->warn(&warning);
	}
	if (lacks_some_ptx(survey)) {
		error_set(&warning, path, 0, "lacks PTX for some kernels. " ADVICE_ON_SASS);
		options->warn(&warning);
	}
	if (survey->deferred_size && options->embedding == EMBED_UNLESS_LARGE) {
		error_set(&warning, path, 0,
			  "has %" PRIu64 " MiB of PTX, so each kernel will be translated at its "
			  "first launch: --embed-all does that now",
			  divide_up(survey->deferred_size, 1 << 20));
		options->warn(&warning);
	}
	if (survey->out_of_reach) {
		verdict_explain_out_of_reach(survey->out_of_reach, path, &warning);
		options->warn(&warning);
	}
}

bool verdict_explain_out_of_reach(const struct api_library *library, const char *path,
				  struct error *error)
{
	return error_set(error, path, 0,
			 "seems to load lib%s through ctypes or other code, which patching cannot "
			 "redirect: start the program with cocl-run",
			 library->link_name);
}

static bool refuse_kernels(const struct survey *survey, const char *path, struct error *error)
{
	const struct refused_kernel *first = &survey->refusals.items[0];

	return error_set(error, path, 0, "none of its kernels can be translated: %s%s",
			 first->reason, first->lacks_ptx ? ". " ADVICE_ON_SASS : "");
}

bool survey_found_cuda(const struct survey *survey)
{
	return survey->functions.count || survey->libraries.count || survey->modules.count ||
	       survey->refusals.count || survey->awaits_device_link;
}

bool verdict_accept(const struct survey *survey, const char *path,
		    const struct rewrite_options *options, struct error *error)
{
	struct findings findings = { path, options->warn, options->warning_limit, 0 };

	if (options->observe)
		options->observe(survey, path, options->context);
	if (survey->refusals.count && !survey->kernels.count && !survey->awaits_device_link &&
	    !survey->deferred_size)
		return refuse_kernels(survey, path, error);
	if (!survey_found_cuda(survey) && !options->self_contained && !options->leads_to_cuda)
		return survey->out_of_reach
			       ? verdict_explain_out_of_reach(survey->out_of_reach, path, error)
			       : error_set(error, path, 0, "neither holds nor calls CUDA code");
	if (!options->strict)
		return true;
	judge(&findings, survey);
	return !findings.count ||
	       error_set(error, path, 0, "not patched, because of --strict and %zu warning%s",
			 findings.count, findings.count == 1 ? "" : "s");
}
