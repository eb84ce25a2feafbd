#include "inventory/check.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "inventory/links.h"
#include "inventory/paths.h"
#include "lib/map.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"
#include "symbols/demangle.h"

struct checker {
	struct check *check;
	struct arena *arena;
	const char *search_path;
	struct needs_finder finder;
	struct map seen;	  /* by real path */
	struct needs needs;	  /* of the program in hand */
	struct checked_file file; /* in hand */
	bool is_surveyed;
};

static void note_lack_of_memory(struct arena *arena)
{
	/* The arena is the check's first member. */
	((struct check *)arena)->is_out_of_memory = true;
}

static const char *keep(struct checker *checker, const char *text)
{
	return text ? arena_copy(checker->arena, text, strlen(text)) : NULL;
}

static void expect_at_best(enum outlook *outlook, enum outlook best)
{
	*outlook = MAX(*outlook, best);
}

static bool is_installed(const struct checker *checker, const char *name)
{
	FOR_EACH (need, &checker->needs)
		if (strcmp(need.name, name) == 0)
			return need.path;
	return false;
}

static void add_library(struct checker *checker, const struct cuda_library *library)
{
	struct checked_item item = { .name = keep(checker, library->soname),
				     .support =
					     library->replaced ? API_SUPPORTED : API_UNSUPPORTED };

	if (library->dropped) {
		item.reason = "cocl has nothing in its place: the patched file loads without it";
	} else if (!library->replaced && is_installed(checker, library->soname)) {
		item.reason = "cocl has nothing in its place, and NVIDIA's needs NVIDIA's driver";
		expect_at_best(&checker->file.outlook, OUTLOOK_PARTLY);
	} else if (!library->replaced) {
		item.reason =
			"cocl has nothing in its place, and the file will not load without it";
		expect_at_best(&checker->file.outlook, OUTLOOK_FAILS);
	}
	LIST_ADD(checker->arena, &checker->file.libraries, item);
}

static void add_function(struct checker *checker, const struct survey *survey,
			 const struct cuda_function *function)
{
	const char *problem = verdict_on_function(survey, function);
	struct checked_item item = { .name = keep(checker, function->name),
				     .support = function->api ? function->api->support
							      : API_UNSUPPORTED };
	struct error reason;

	if (problem) {
		error_set(&reason, NULL, 0, "it %s", problem);
		item.reason = keep(checker, reason.text);
		expect_at_best(&checker->file.outlook, OUTLOOK_PARTLY);
	}
	LIST_ADD(checker->arena, &checker->file.functions, item);
}

/* Such a file finds its functions with dlsym, where no survey can see them. */
static bool uses_only_loaders(const struct survey *survey)
{
	FOR_EACH (function, &survey->functions)
		if (!function_is_loader(&function))
			return false;
	return survey->functions.count;
}

static void add_loader(struct checker *checker, const char *name)
{
	struct checked_item item = {
		.name = keep(checker, name),
		.support = API_SUPPORTED,
		.reason = "what the file calls in a library that it loads cannot be checked",
	};

	expect_at_best(&checker->file.outlook, OUTLOOK_UNKNOWN);
	LIST_ADD(checker->arena, &checker->file.functions, item);
}

/* A kernel has either a translation or a reason. */
static void add_kernel(struct checker *checker, const char *name,
		       const struct translated_kernel *translated, const char *reason)
{
	struct checked_item item = { .name = keep(checker, name),
				     .support = reason ? API_UNSUPPORTED : API_SUPPORTED,
				     .reason = keep(checker, reason) };

	if (item.name)
		item.demangled = demangle(checker->arena, item.name, DEMANGLE_FULL);
	if (reason)
		expect_at_best(&checker->file.outlook, OUTLOOK_PARTLY);
	for (int variant = 0; translated && variant < VARIANT_COUNT; variant++) {
		const char *label = kernel_variant_name(variant);
		const char *refusal = translated->refusals[variant];

		if (refusal && strncmp(label, "thread", strlen("thread")) == 0)
			LIST_ADD(checker->arena, &item.fallbacks,
				 (struct fallback){ label, keep(checker, refusal) });
	}
	LIST_ADD(checker->arena, &checker->file.kernels, item);
}

static void observe(const struct survey *survey, const char *path UNUSED, void *context)
{
	struct checker *checker = context;
	struct checked_file *file = &checker->file;

	checker->is_surveyed = true;
	file->static_cudart = survey->static_cudart;
	file->awaits_device_link = survey->awaits_device_link;
	file->toolkit_version = survey->toolkit_version;
	if (survey_found_cuda(survey))
		expect_at_best(&file->outlook, OUTLOOK_RUNS);
	if (survey->awaits_device_link)
		expect_at_best(&file->outlook, OUTLOOK_UNKNOWN);
	if (uses_only_loaders(survey))
		add_loader(checker, survey->functions.items[0].name);
	FOR_EACH (library, &survey->libraries)
		add_library(checker, &library);
	FOR_EACH (function, &survey->functions)
		if (function.used)
			add_function(checker, survey, &function);
	FOR_EACH (kernel, &survey->kernels)
		add_kernel(checker, kernel.name, &kernel, NULL);
	FOR_EACH (refusal, &survey->refusals)
		add_kernel(checker, refusal.name, NULL, refusal.reason);
}

/* Returns false if the file could not even be surveyed. It is listed only if it uses CUDA. */
static bool check_file(struct checker *checker, const char *path, enum file_role role,
		       struct error *refusal)
{
	struct checked_file *file = &checker->file;

	*file = (struct checked_file){ .is_patched = role == ROLE_PATCHED };
	checker->is_surveyed = false;

	bool accepted = rewrite_rehearse(path, checker->search_path, observe, checker, refusal);

	if (checker->is_surveyed ? file->outlook == OUTLOOK_NO_CUDA : role == ROLE_CODE)
		return checker->is_surveyed;
	if (!accepted) {
		file->refusal = keep(checker, refusal->text);
		file->outlook =
			file->is_patched && !checker->is_surveyed ? OUTLOOK_UNKNOWN : OUTLOOK_FAILS;
	}
	file->path = keep(checker, path);
	expect_at_best(&checker->check->outlook, file->outlook);
	LIST_ADD(checker->arena, &checker->check->files, *file);
	return checker->is_surveyed;
}

static bool see_first_time(struct checker *checker, const char *path)
{
	char real[PATH_MAX];
	const char *key = keep(checker, realpath(path, real) ? real : path);
	void **mark = key ? map_name_slot(checker->arena, &checker->seen, key) : NULL;

	if (!mark || *mark)
		return false;
	*mark = checker;
	return true;
}

static bool is_patchable(enum file_role role)
{
	return role == ROLE_CODE || role == ROLE_CUDA_CODE || role == ROLE_PATCHED;
}

static void check_if_new(struct checker *checker, const char *path)
{
	struct error refusal;

	if (!see_first_time(checker, path))
		return;

	enum file_role role = triage_file(path);

	if (is_patchable(role))
		check_file(checker, path, role, &refusal);
}

static void add_missing(struct checker *checker, const struct need *need)
{
	struct check *check = checker->check;

	FOR_EACH (known, &check->missing)
		if (known.name && strcmp(known.name, need->name) == 0)
			return;
	expect_at_best(&check->outlook, OUTLOOK_UNKNOWN);
	LIST_ADD(&check->arena, &check->missing,
		 (struct need){ .name = keep(checker, need->name),
				.needed_by = keep(checker, need->needed_by) });
}

/* In a folder, a plug-in may count on its program to have loaded a library that it cannot find. */
static bool is_in_tree(const struct tree *tree, const char *name)
{
	for (size_t i = 0; i < tree->count; i++)
		if (strcmp(basename(tree->items[i].path), name) == 0)
			return true;
	return false;
}

static void check_needs(struct checker *checker, const struct tree *tree)
{
	for (size_t i = 0; i < checker->needs.count; i++) {
		const struct need *need = &checker->needs.items[i];

		if (library_is_cudas(need->name))
			continue;
		if (need->path)
			check_if_new(checker, need->path);
		else if (!is_in_tree(tree, need->name))
			add_missing(checker, need);
	}
}

static bool check_program(struct checker *checker, const char *path, struct error *error)
{
	see_first_time(checker, path);
	checker->needs = needs_find(&checker->finder, path, library_is_cudas);
	if (!check_file(checker, path, triage_file(path), error))
		return false;
	check_needs(checker, &(struct tree){ 0 });
	return true;
}

static bool check_folder(struct checker *checker, const char *path, const struct reporter *reporter,
			 struct error *error)
{
	struct tree tree;
	bool done = tree_read(&tree, path, error);

	links_follow_to_cuda(&tree);
	reporter->start(tree.count);
	for (size_t i = 0; done && i < tree.count; i++) {
		const struct tree_entry *entry = &tree.items[i];

		reporter->step(i + 1, entry->relative);
		if (!tree_entry_has_contents(entry) || !is_patchable(triage_file(entry->path)))
			continue;
		checker->needs = needs_find(&checker->finder, entry->path, library_is_cudas);
		check_if_new(checker, entry->path);
		check_needs(checker, &tree);
	}
	reporter->end();
	tree_release(&tree);
	return done;
}

bool check_input(struct check *check, const char *input, const char *search_path,
		 const struct reporter *reporter, struct error *error)
{
	struct checker checker = { .check = check,
				   .arena = &check->arena,
				   .search_path = search_path };

	*check = (struct check){ .arena.on_failure = note_lack_of_memory };

	bool done = path_is_folder(input) ? check_folder(&checker, input, reporter, error)
					  : check_program(&checker, input, error);

	done = done && needs_finder_check(&checker.finder, error);
	zone_release(&checker.finder.zone);
	return done && (!check->is_out_of_memory ||
			error_set(error, NULL, ENOMEM, "cannot make the report"));
}
