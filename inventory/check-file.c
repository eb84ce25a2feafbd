#include "inventory/check-file.h"

#include <string.h>

#include "rewrite/verdict.h"
#include "symbols/demangle.h"

static const char *keep(struct file_check *job, const char *text)
{
	return text ? arena_copy(job->setting->arena, text, strlen(text)) : NULL;
}

static void expect_at_best(enum outlook *outlook, enum outlook best)
{
	*outlook = MAX(*outlook, best);
}

/* In a folder, a plug-in may count on its program to have loaded a library that it cannot find. */
static bool is_installed(const struct file_check *job, const char *name)
{
	FOR_EACH (need, &job->needs)
		if (need.path && strcmp(need.name, name) == 0)
			return true;
	return map_get_name(&job->setting->names_in_folder, name);
}

static void add_library(struct file_check *job, const struct cuda_library *library)
{
	bool stays = !library->replaced && !library->dropped;
	struct checked_item item = {
		.name = keep(job, library->soname),
		.library = api_library_of_file(library->soname),
		.support = library->replaced || library->compiles ? API_SUPPORTED : API_UNSUPPORTED,
		.is_missing = stays && !is_installed(job, library->soname),
	};

	if (library->dropped) {
		item.reason = "cocl has nothing in its place: the patched file loads without it";
	} else if (item.is_missing) {
		item.reason =
			library->compiles
				? "it needs no driver, but it is not found, and the file will not load without it"
				: "cocl has nothing in its place, and the file will not load without it";
		expect_at_best(&job->file.outlook, OUTLOOK_FAILS);
	} else if (stays && !library->compiles) {
		item.reason = "cocl has nothing in its place, and NVIDIA's needs NVIDIA's driver";
		expect_at_best(&job->file.outlook, OUTLOOK_PARTLY);
	}
	LIST_ADD(job->setting->arena, &job->file.libraries, item);
}

static void add_function(struct file_check *job, const struct survey *survey,
			 const struct cuda_function *function)
{
	const char *problem = verdict_on_function(survey, function);
	struct checked_item item = { .name = keep(job, function->name),
				     .library = function->api
							? &api_libraries[function->api->family]
							: api_library_of_function(function->name),
				     .support = function->api ? function->api->support
							      : API_UNSUPPORTED };
	struct error reason;

	if (problem) {
		error_set(&reason, NULL, 0, "it %s", problem);
		item.reason = keep(job, reason.text);
		expect_at_best(&job->file.outlook, OUTLOOK_PARTLY);
	}
	LIST_ADD(job->setting->arena, &job->file.functions, item);
}

/* Such a file finds its functions with dlsym, where no survey can see them. */
static bool uses_only_loaders(const struct survey *survey)
{
	FOR_EACH (function, &survey->functions)
		if (!function_is_loader(&function))
			return false;
	return survey->functions.count;
}

static void add_loader(struct file_check *job, const char *name)
{
	struct checked_item item = {
		.name = keep(job, name),
		.support = API_SUPPORTED,
		.reason = "what the file calls in a library that it loads cannot be checked",
	};

	job->file.only_loads = true;
	expect_at_best(&job->file.outlook, OUTLOOK_UNKNOWN);
	LIST_ADD(job->setting->arena, &job->file.functions, item);
}

/* A kernel has either a translation or a reason. */
static void add_kernel(struct file_check *job, const char *name,
		       const struct translated_kernel *translated, const char *reason)
{
	struct checked_item item = { .name = keep(job, name),
				     .support = reason ? API_UNSUPPORTED : API_SUPPORTED,
				     .reason = keep(job, reason) };

	if (item.name)
		item.demangled = demangle(job->setting->arena, item.name, DEMANGLE_FULL);
	if (reason)
		expect_at_best(&job->file.outlook, OUTLOOK_PARTLY);
	for (int variant = 0; translated && variant < VARIANT_COUNT; variant++) {
		const char *label = kernel_variant_name(variant);
		const char *refusal = translated->refusals[variant];

		if (refusal && strncmp(label, "thread", strlen("thread")) == 0)
			LIST_ADD(job->setting->arena, &item.fallbacks,
				 (struct fallback){ label, keep(job, refusal) });
	}
	LIST_ADD(job->setting->arena, &job->file.kernels, item);
}

static void add_items(struct file_check *job, const struct survey *survey)
{
	if (uses_only_loaders(survey))
		add_loader(job, survey->functions.items[0].name);
	FOR_EACH (library, &survey->libraries)
		add_library(job, &library);
	FOR_EACH (function, &survey->functions)
		if (function.used)
			add_function(job, survey, &function);
	FOR_EACH (kernel, &survey->kernels)
		add_kernel(job, kernel.name, &kernel, NULL);
	FOR_EACH (refusal, &survey->refusals) {
		add_kernel(job, refusal.name, NULL, refusal.reason);
		job->file.lacks_ptx |= refusal.lacks_ptx;
	}
}

static void observe(const struct survey *survey, const char *path UNUSED, void *context)
{
	struct file_check *job = context;
	struct checked_file *file = &job->file;

	job->is_surveyed = true;
	job->imports_dlopen = survey->imports_dlopen;
	job->has_cuda = survey_found_cuda(survey);
	file->static_cudart = survey->static_cudart;
	file->awaits_device_link = survey->awaits_device_link;
	file->names_compiler = survey->names_compiler;
	file->out_of_reach = survey->out_of_reach;
	file->toolkit_version = survey->toolkit_version;
	file->unchecked_ptx_size = survey->deferred_size;
	file->translated_count = survey->kernels.count;
	if (job->has_cuda)
		expect_at_best(&file->outlook, OUTLOOK_RUNS);
	if (survey->awaits_device_link || survey->out_of_reach)
		expect_at_best(&file->outlook, OUTLOOK_UNKNOWN);
	pthread_mutex_lock(&job->setting->mutex);
	add_items(job, survey);
	pthread_mutex_unlock(&job->setting->mutex);
	/* A kernel that was not tried can at worst be unsupported, which "partly" already allows.
	 */
	if (survey->deferred_size && file->outlook == OUTLOOK_RUNS)
		file->outlook = OUTLOOK_UNKNOWN;
}

bool check_binary(struct file_check *job, struct error *refusal)
{
	const struct check_options *options = job->setting->options;
	struct checked_file *file = &job->file;

	file->is_patched = job->role == ROLE_PATCHED;

	bool accepted = rewrite_rehearse(file->path, options->search_path, options->embedding,
					 observe, job, refusal);

	if (accepted ||
	    (job->is_surveyed ? file->outlook == OUTLOOK_NO_CUDA : job->role == ROLE_CODE))
		return job->is_surveyed;
	pthread_mutex_lock(&job->setting->mutex);
	file->refusal = keep(job, refusal->text);
	pthread_mutex_unlock(&job->setting->mutex);
	if (job->is_surveyed ? job->has_cuda : !file->is_patched)
		file->outlook = OUTLOOK_FAILS;
	else
		file->outlook = OUTLOOK_UNKNOWN;
	return job->is_surveyed;
}

void check_script(struct file_check *job, const struct api_library *library)
{
	struct checked_file *file = &job->file;
	struct error refusal;

	verdict_explain_out_of_reach(library, file->path, &refusal);
	file->outlook = OUTLOOK_UNKNOWN;
	file->out_of_reach = library;
	file->is_script = true;
	pthread_mutex_lock(&job->setting->mutex);
	file->refusal = keep(job, refusal.text);
	pthread_mutex_unlock(&job->setting->mutex);
}
