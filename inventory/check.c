/* cocl-patch --check rehearses the patch of each file, so the two cannot disagree. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "inventory/links.h"
#include "inventory/needs.h"
#include "inventory/tree.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"
#include "symbols/demangle.h"
#include "tools/patch/report.h"
#include "tools/common/progress.h"

/* From best to worst. */
enum outlook {
	OUTLOOK_NO_CUDA,
	OUTLOOK_RUNS,
	OUTLOOK_PARTLY,
	OUTLOOK_UNKNOWN,
	OUTLOOK_FAILS,
};

static const char *const outlook_names[] = { "no-cuda", "runs", "partly", "unknown", "fails" };

struct check {
	const struct rewrite_options *options;
	json_t *files;	 /* NULL once memory has run out, as are all arrays here */
	json_t *missing; /* libraries */
	json_t *seen;	 /* an object whose keys are real paths */
	enum outlook outlook;
	struct needs needs; /* of the program in hand */
};

struct file_check {
	struct check *check;
	bool surveyed;
	enum outlook outlook;
	bool static_cudart;
	bool awaits_device_link;
	uint32_t toolkit_version;
	json_t *libraries;
	json_t *functions;
	json_t *kernels;
};

static void expect_at_best(enum outlook *outlook, enum outlook best)
{
	*outlook = MAX(*outlook, best);
}

static bool is_installed(const struct check *check, const char *name)
{
	for (size_t i = 0; i < check->needs.count; i++)
		if (strcmp(check->needs.items[i].name, name) == 0)
			return check->needs.items[i].path;
	return false;
}

static void add_library(struct file_check *file, const struct cuda_library *library)
{
	const char *reason = NULL;

	if (library->dropped) {
		reason = "cocl has nothing in its place: the patched file loads without it";
	} else if (!library->replaced && is_installed(file->check, library->soname)) {
		reason = "cocl has nothing in its place, and NVIDIA's needs NVIDIA's driver";
		expect_at_best(&file->outlook, OUTLOOK_PARTLY);
	} else if (!library->replaced) {
		reason = "cocl has nothing in its place, and the file will not load without it";
		expect_at_best(&file->outlook, OUTLOOK_FAILS);
	}
	cli_json_append(&file->libraries,
			json_pack("{so sb ss?}", "name", cli_json_text(library->soname),
				  "supported", library->replaced, "reason", reason));
}

static bool is_listed(const json_t *items, const char *name)
{
	for (size_t i = 0; i < json_array_size(items); i++)
		if (strcmp(cli_json_field(json_array_get(items, i), "name"), name) == 0)
			return true;
	return false;
}

static void add_function(struct file_check *file, const struct survey *survey,
			 const struct cuda_function *function)
{
	if (!function->used)
		return;

	enum api_support support = function->api ? function->api->support : API_UNSUPPORTED;
	const char *problem = verdict_on_function(survey, function);

	if (problem)
		expect_at_best(&file->outlook, OUTLOOK_PARTLY);
	/* clang-format off */
	cli_json_append(&file->functions,
			json_pack("{so sb ss so}",
				  "name", cli_json_text(function->name),
				  "supported", support != API_UNSUPPORTED,
				  "support", api_support_name(support),
				  "reason", problem ? json_sprintf("it %s", problem) : json_null()));
	/* clang-format on */
}

/* Such a file finds its functions with dlsym, where no survey can see them. */
static bool uses_only_loaders(const struct survey *survey)
{
	for (size_t i = 0; i < ITEM_COUNT(struct cuda_function, survey->functions); i++)
		if (!function_is_loader(&ITEMS(struct cuda_function, survey->functions)[i]))
			return false;
	return survey->functions.size;
}

static void add_loader(struct file_check *file, const char *name)
{
	expect_at_best(&file->outlook, OUTLOOK_UNKNOWN);
	cli_json_append(
		&file->functions,
		json_pack("{ss sb ss ss}", "name", name, "supported", true, "support",
			  api_support_name(API_SUPPORTED), "reason",
			  "what the file calls in a library that it loads cannot be checked"));
}

static json_t *describe_fallbacks(const struct translated_kernel *kernel)
{
	json_t *fallbacks = json_array();

	for (int variant = 0; kernel && variant < VARIANT_COUNT; variant++) {
		const char *name = kernel_variant_name(variant);

		if (kernel->refusals[variant] && strncmp(name, "thread", strlen("thread")) == 0)
			cli_json_append(&fallbacks,
					json_pack("{ss so}", "variant", name, "reason",
						  cli_json_text(kernel->refusals[variant])));
	}
	return fallbacks;
}

/* A kernel has either a translation or a reason. */
static void add_kernel(struct file_check *file, const char *name,
		       const struct translated_kernel *translated, const char *reason)
{
	struct arena arena = { 0 };
	const char *demangled = name ? demangle(&arena, name, DEMANGLE_FULL) : NULL;

	if (reason)
		expect_at_best(&file->outlook, OUTLOOK_PARTLY);
	/* clang-format off */
	cli_json_append(&file->kernels,
			json_pack("{so? so? sb so? so}",
				  "name", cli_json_text(name),
				  "demangled", cli_json_text(demangled),
				  "supported", !reason,
				  "reason", cli_json_text(reason),
				  "fallbacks", describe_fallbacks(translated)));
	/* clang-format on */
	arena_release(&arena);
}

static void observe(const struct survey *survey, const char *path, void *context)
{
	const struct translated_kernel *kernels = ITEMS(struct translated_kernel, survey->kernels);
	const struct refused_kernel *refusals = ITEMS(struct refused_kernel, survey->refusals);
	struct file_check *file = context;

	(void)path;
	file->surveyed = true;
	file->static_cudart = survey->static_cudart;
	file->awaits_device_link = survey->awaits_device_link;
	file->toolkit_version = survey->toolkit_version;
	if (survey_found_cuda(survey))
		expect_at_best(&file->outlook, OUTLOOK_RUNS);
	if (survey->awaits_device_link)
		expect_at_best(&file->outlook, OUTLOOK_UNKNOWN);
	if (uses_only_loaders(survey))
		add_loader(file, ITEMS(struct cuda_function, survey->functions)->name);
	for (size_t i = 0; i < ITEM_COUNT(struct cuda_library, survey->libraries); i++)
		add_library(file, &ITEMS(struct cuda_library, survey->libraries)[i]);
	for (size_t i = 0; i < ITEM_COUNT(struct cuda_function, survey->functions); i++)
		add_function(file, survey, &ITEMS(struct cuda_function, survey->functions)[i]);
	for (size_t i = 0; i < ITEM_COUNT(struct translated_kernel, survey->kernels); i++)
		add_kernel(file, kernels[i].name, &kernels[i], NULL);
	for (size_t i = 0; i < ITEM_COUNT(struct refused_kernel, survey->refusals); i++)
		add_kernel(file, refusals[i].name, NULL, refusals[i].reason);
}

/* The report says all that the warnings would. */
static void ignore_warning(const struct error *warning)
{
	(void)warning;
}

bool rehearse_patch(const char *path, const char *search_path,
		    void (*observer)(const struct survey *survey, const char *path, void *context),
		    void *context, struct error *refusal)
{
	struct rewrite_options options = {
		.search_path = search_path,
		.name = path,
		.warn = ignore_warning,
		.observe = observer,
		.context = context,
	};
	struct original original;
	bool accepted = original_open(&original, path, refusal) &&
			rewrite_patch(original.path, NULL, &options, refusal);

	original_close(&original);
	return accepted;
}

static json_t *describe_toolkit(uint32_t version)
{
	return version ? json_sprintf("%u.%u", version / 1000, version % 1000 / 10) : json_null();
}

static void add_file(const struct file_check *file, const char *path, bool patched,
		     const char *refusal)
{
	expect_at_best(&file->check->outlook, file->outlook);
	/* clang-format off */
	cli_json_append(&file->check->files,
			json_pack("{so ss so? sb sb sb so sO sO sO}",
				  "file", cli_json_text(path),
				  "verdict", outlook_names[file->outlook],
				  "refusal", cli_json_text(refusal),
				  "patched", patched,
				  "awaits_device_link", file->awaits_device_link,
				  "static_cudart", file->static_cudart,
				  "toolkit", describe_toolkit(file->toolkit_version),
				  "libraries", file->libraries,
				  "functions", file->functions,
				  "kernels", file->kernels));
	/* clang-format on */
}

/* Returns false if the file could not even be surveyed. It is listed only if it uses CUDA. */
static bool check_file(struct check *check, const char *path, enum file_role role,
		       struct error *refusal)
{
	struct file_check file = { .check = check,
				   .libraries = json_array(),
				   .functions = json_array(),
				   .kernels = json_array() };
	bool accepted = rehearse_patch(path, check->options->search_path, observe, &file, refusal);
	bool uses_cuda = file.surveyed ? file.outlook != OUTLOOK_NO_CUDA : role != ROLE_CODE;

	if (!accepted)
		file.outlook =
			role == ROLE_PATCHED && !file.surveyed ? OUTLOOK_UNKNOWN : OUTLOOK_FAILS;
	if (uses_cuda)
		add_file(&file, path, role == ROLE_PATCHED, accepted ? NULL : refusal->text);
	json_decref(file.libraries);
	json_decref(file.functions);
	json_decref(file.kernels);
	return file.surveyed;
}

static bool see_first_time(struct check *check, const char *path)
{
	char real[PATH_MAX];
	const char *key = realpath(path, real) ? real : path;

	if (json_object_get(check->seen, key))
		return false;
	cli_json_set(&check->seen, key, json_true());
	return true;
}

static bool is_patchable(enum file_role role)
{
	return role == ROLE_CODE || role == ROLE_CUDA_CODE || role == ROLE_PATCHED;
}

static void check_if_new(struct check *check, const char *path)
{
	struct error refusal;

	if (!see_first_time(check, path))
		return;

	enum file_role role = triage_file(path);

	if (is_patchable(role))
		check_file(check, path, role, &refusal);
}

static void add_missing(struct check *check, const struct need *need)
{
	if (is_listed(check->missing, need->name))
		return;
	expect_at_best(&check->outlook, OUTLOOK_UNKNOWN);
	cli_json_append(&check->missing, json_pack("{so so}", "name", cli_json_text(need->name),
						   "needed_by", cli_json_text(need->needed_by)));
}

/* In a folder, a plug-in may count on its program to have loaded a library that it cannot find. */
static bool is_in_tree(const struct tree *tree, const char *name)
{
	for (size_t i = 0; i < tree->count; i++)
		if (strcmp(basename(tree->entries[i].path), name) == 0)
			return true;
	return false;
}

static void check_needs(struct check *check, const struct tree *tree)
{
	for (size_t i = 0; i < check->needs.count; i++) {
		const struct need *need = &check->needs.items[i];

		if (library_is_cudas(need->name))
			continue;
		if (need->path)
			check_if_new(check, need->path);
		else if (!is_in_tree(tree, need->name))
			add_missing(check, need);
	}
}

static bool check_program(struct check *check, const char *path, struct error *error)
{
	see_first_time(check, path);
	check->needs = needs_find(path, library_is_cudas);
	if (!check_file(check, path, triage_file(path), error))
		return false;
	check_needs(check, &(struct tree){ 0 });
	return true;
}

static bool check_folder(struct check *check, const char *path, struct error *error)
{
	struct tree tree;
	bool done = tree_read(&tree, path, error);

	links_follow_to_cuda(&tree);
	progress_start(tree.count);
	for (size_t i = 0; done && i < tree.count; i++) {
		const struct tree_entry *entry = &tree.entries[i];

		progress_step(entry->relative);
		if (!S_ISREG(entry->status.st_mode) || entry->same_as ||
		    !is_patchable(triage_file(entry->path)))
			continue;
		check->needs = needs_find(entry->path, library_is_cudas);
		check_if_new(check, entry->path);
		check_needs(check, &tree);
	}
	progress_end();
	tree_release(&tree);
	return done;
}

static enum exit_status print_report(const struct check *check, const char *input, bool json)
{
	json_t *report = json_pack("{so ss sO sO}", "input", cli_json_text(input), "verdict",
				   outlook_names[check->outlook], "files", check->files,
				   "missing_libraries", check->missing);
	enum exit_status status = check->outlook > OUTLOOK_RUNS ? STATUS_FINDINGS : STATUS_DONE;

	if (json || !report)
		return cli_print_json(report) == STATUS_DONE ? status : STATUS_FAILED;
	check_print(report);
	json_decref(report);
	return status;
}

enum exit_status check_input(const char *input, const struct rewrite_options *options, bool json)
{
	struct check check = { .options = options,
			       .files = json_array(),
			       .missing = json_array(),
			       .seen = json_object() };
	struct error error;
	bool done = path_is_folder(input) ? check_folder(&check, input, &error)
					  : check_program(&check, input, &error);
	enum exit_status status = done ? print_report(&check, input, json) : cli_fail(&error);

	json_decref(check.files);
	json_decref(check.missing);
	json_decref(check.seen);
	return status;
}
