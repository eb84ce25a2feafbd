/* The causes come in the order in which a user would meet them. */
#include "tools/patch/summary.h"

#include <inttypes.h>

#include "inventory/paths.h"
#include "lib/text.h"
#include "libfatbin/container-ptx.h"
#include "rewrite/verdict.h"
#include "tools/common/cli.h"

enum {
	SCREEN_ROWS = 23, /* and one for the prompt */
	SCREEN_COLUMNS = 80,
	MOST_EXAMPLES = 4,
	PATH_LIMIT = 64,
	NAME_LIMIT = 48,
	REASON_LIMIT = 220,
};

struct summary {
	const struct check *check;
	const char *input;
	bool has_details;
	size_t example_limit; /* for each cause */
	struct words lines;
};

#define SAY(summary, ...) ZONE_ADD(&(summary)->lines, text_format(__VA_ARGS__))

static const char *count_of(size_t count, const char *noun)
{
	return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* If it is long: within the input, and then with only as many of its last folders as fit. */
static const char *brief_path(const struct summary *summary, const char *path)
{
	const char *rest = text_after(path, summary->input);

	if (strlen(path) > PATH_LIMIT && rest && *rest &&
	    (*rest == '/' || text_ends(summary->input, "/")))
		path = rest + strspn(rest, "/");
	if (strlen(path) <= PATH_LIMIT)
		return path;
	rest = strchr(path + strlen(path) - PATH_LIMIT, '/');
	return rest ? text_format("...%s", rest) : text_shorten(path_name(path), PATH_LIMIT);
}

/* Nothing is said if there are no examples. */
static void add_cause(struct summary *summary, const char *heading, const struct words *examples)
{
	size_t shown = MIN(examples->count, summary->example_limit);

	if (!examples->count)
		return;
	SAY(summary, "%s%s", heading, !shown ? "" : shown < examples->count ? ", such as:" : ":");
	for (size_t i = 0; i < shown; i++)
		SAY(summary, "  %s", examples->items[i]);
}

static const char *list_names(const struct summary *summary, const struct words *names)
{
	struct words brief = { 0 };

	FOR_EACH (name, names)
		ZONE_ADD(&brief, text_shorten(name, NAME_LIMIT));
	return words_in_prose(&brief, MAX(summary->example_limit, 1));
}

static bool only_needs_cocl_run(const struct checked_file *file)
{
	return file->out_of_reach && file->refusal && file->outlook != OUTLOOK_FAILS;
}

static void add_verdict(struct summary *summary)
{
	static const char *const meanings[] = {
		[OUTLOOK_NO_CUDA] = "uses no CUDA, so there is nothing to patch",
		[OUTLOOK_RUNS] = "will run",
		[OUTLOOK_PARTLY] = "will run unless it reaches something unsupported",
		[OUTLOOK_UNKNOWN] = "may not run: a part of it could not be checked",
		[OUTLOOK_FAILS] = "will not run",
	};
	const struct check *check = summary->check;
	const char *meaning = meanings[check->outlook];
	size_t out_of_reach = 0;
	size_t unpatchable = 0;
	size_t failing = 0;

	FOR_EACH (file, &check->files) {
		out_of_reach += file.out_of_reach != NULL;
		unpatchable += only_needs_cocl_run(&file);
		failing += file.outlook == OUTLOOK_FAILS;
	}
	/* A folder's program may never load the files that fail. */
	if (check->outlook == OUTLOOK_NO_CUDA && check->may_compile)
		meaning = "may compile CUDA code, but runs none, so there is nothing to patch";
	else if (failing && failing < check->files.count && path_is_folder(summary->input))
		meaning = out_of_reach ? "parts of it will not run, and patching may not be enough"
				       : "parts of it will not run";
	else if (!failing && out_of_reach)
		meaning = unpatchable == check->files.count ? "cannot be patched"
							    : "may not run if only patched";
	SAY(summary, "%s: %s%s", summary->input, meaning, out_of_reach ? "; use cocl-run" : "");
}

/* The driver comes first, since nothing works without it; and compiled code before scripts. */
static int rank_out_of_reach(const struct checked_file *file)
{
	return 2 * (file->out_of_reach != &api_libraries[API_DRIVER]) + file->is_script;
}

static void add_out_of_reach(struct summary *summary)
{
	struct words examples = { 0 };

	for (int rank = 0; rank < 4; rank++)
		FOR_EACH (file, &summary->check->files)
			if (file.out_of_reach && rank_out_of_reach(&file) == rank)
				ZONE_ADD(&examples,
					 text_format("%s: lib%s", brief_path(summary, file.path),
						     file.out_of_reach->link_name));
	add_cause(summary,
		  text_format("Only cocl-run covers loading through ctypes or other code: %s",
			      count_of(examples.count, "file")),
		  &examples);
}

static void add_refusals(struct summary *summary)
{
	struct words examples = { 0 };

	FOR_EACH (file, &summary->check->files) {
		if (!file.refusal || only_needs_cocl_run(&file))
			continue;

		const char *reason = text_after(file.refusal, text_format("%s: ", file.path));

		if (file.lacks_ptx && !file.translated_count && !file.unchecked_ptx_size)
			reason = "its kernels are there only as SASS, with no PTX";
		ZONE_ADD(&examples,
			 text_format("%s: refused: %s", brief_path(summary, file.path),
				     text_shorten(reason ? reason : file.refusal, REASON_LIMIT)));
	}
	add_cause(summary, text_format("Cannot be patched: %s", count_of(examples.count, "file")),
		  &examples);
}

static void add_advice_on_sass(struct summary *summary)
{
	FOR_EACH (file, &summary->check->files)
		if (file.lacks_ptx) {
			SAY(summary, "%s.", ADVICE_ON_SASS);
			return;
		}
}

static void add_missing(struct summary *summary)
{
	struct words examples = { 0 };
	struct map seen = { 0 };

	FOR_EACH (file, &summary->check->files)
		FOR_EACH (library, &file.libraries)
			if (library.is_missing && zone_mark(&seen, library.name))
				ZONE_ADD(&examples,
					 text_format("%s, for %s",
						     text_shorten(library.name, NAME_LIMIT),
						     brief_path(summary, file.path)));
	FOR_EACH (library, &summary->check->missing)
		ZONE_ADD(&examples,
			 text_format("%s, for %s", text_shorten(library.name, NAME_LIMIT),
				     brief_path(summary, library.needed_by)));
	add_cause(summary,
		  text_format("Needed and not found, even in LD_LIBRARY_PATH: %zu %s",
			      (size_t)examples.count,
			      examples.count == 1 ? "library" : "libraries"),
		  &examples);
}

/* The unsupported functions of one library that any file uses, each once. NULL is for the rest. */
static struct words find_unsupported(const struct check *check, const struct api_library *library)
{
	struct words names = { 0 };
	struct map seen = { 0 };

	FOR_EACH (file, &check->files)
		FOR_EACH (function, &file.functions)
			if (function.support == API_UNSUPPORTED && function.library == library &&
			    zone_mark(&seen, function.name))
				ZONE_ADD(&names, function.name);
	return names;
}

static void add_lacking(const struct check *check, const struct checked_items *items,
			struct map *seen, struct words *titles)
{
	FOR_EACH (item, items) {
		const struct api_library *library = item.library;

		if (item.support != API_UNSUPPORTED || !library ||
		    library->treatment == API_REPLACED || library_is_compiler(library) ||
		    !zone_mark(seen, library->title))
			continue;

		size_t count = find_unsupported(check, library).count;

		ZONE_ADD(titles,
			 count ? text_format("%s (%s)", library->title, count_of(count, "function"))
			       : library->title);
	}
}

static void add_libraries(struct summary *summary)
{
	struct words titles = { 0 };
	struct map seen = { 0 };

	FOR_EACH (file, &summary->check->files)
		add_lacking(summary->check, &file.functions, &seen, &titles);
	FOR_EACH (file, &summary->check->files)
		add_lacking(summary->check, &file.libraries, &seen, &titles);
	if (titles.count)
		SAY(summary, "cocl has nothing in place of %s",
		    words_in_prose(&titles, 3 + 2 * summary->example_limit));
}

static void add_functions(struct summary *summary)
{
	struct words uncertain = { 0 };

	for (size_t family = 0; family <= API_FAMILY_COUNT; family++) {
		const struct api_library *library =
			family < API_FAMILY_COUNT ? &api_libraries[family] : NULL;
		struct words names = find_unsupported(summary->check, library);

		if (names.count)
			SAY(summary, "Unsupported %s functions: %s",
			    library ? library->title : "other", list_names(summary, &names));
	}
	FOR_EACH (file, &summary->check->files)
		FOR_EACH (function, file.only_loads ? NULL : &file.functions)
			if (function.reason && function.support != API_UNSUPPORTED)
				words_add_new(&uncertain, function.name);
	if (uncertain.count)
		SAY(summary, "Taken for the newest CUDA's, which may be wrong: %s",
		    list_names(summary, &uncertain));
}

static void add_kernels(struct summary *summary)
{
	struct words examples = { 0 };

	/* Those of a file with no others are in its refusal. */
	FOR_EACH (file, &summary->check->files)
		FOR_EACH (kernel, file.refusal ? NULL : &file.kernels)
			if (kernel.reason)
				ZONE_ADD(&examples, text_shorten(kernel.reason, REASON_LIMIT));
	add_cause(summary, text_format("Unsupported: %s", count_of(examples.count, "kernel")),
		  &examples);
}

static void add_unchecked(struct summary *summary)
{
	struct words large = { 0 };
	struct words loading = { 0 };
	struct words unlinked = { 0 };
	uint64_t size = 0;

	FOR_EACH (file, &summary->check->files) {
		if (file.unchecked_ptx_size)
			ZONE_ADD(&large, path_name(file.path));
		if (file.only_loads)
			ZONE_ADD(&loading, path_name(file.path));
		if (file.awaits_device_link)
			ZONE_ADD(&unlinked, path_name(file.path));
		size += file.unchecked_ptx_size;
	}
	if (large.count)
		SAY(summary, "Not checked without --embed-all: %" PRIu64 " MiB of PTX in %s",
		    divide_up(size, 1 << 20), list_names(summary, &large));
	if (loading.count)
		SAY(summary, "Patching redirects dlopen, but later calls cannot be checked: %s",
		    list_names(summary, &loading));
	if (unlinked.count)
		SAY(summary, "Built with -rdc=true: link it, then check the result: %s",
		    list_names(summary, &unlinked));
	if (summary->check->may_compile)
		SAY(summary,
		    "NVRTC, libNVVM and nvJitLink work; the kernels that they make are not checked");
}

static void add_fallbacks(struct summary *summary)
{
	struct words examples = { 0 };

	FOR_EACH (file, &summary->check->files)
		FOR_EACH (kernel, &file.kernels)
			if (kernel.fallbacks.count)
				ZONE_ADD(&examples, text_shorten(kernel.fallbacks.items[0].reason,
								 REASON_LIMIT));

	const char *heading = text_format("On a GPU, %s may fall back to the slower block form",
					  count_of(examples.count, "kernel"));

	/* That is no finding, so beside others it takes one line. */
	if (summary->check->outlook == OUTLOOK_RUNS)
		add_cause(summary, heading, &examples);
	else if (examples.count)
		SAY(summary, "%s", heading);
}

static void add_next_steps(struct summary *summary)
{
	const struct check *check = summary->check;
	struct words others = { 0 }; /* which patching the input alone would leave as they are */
	size_t kernels = 0;

	FOR_EACH (file, &check->files) {
		if (!file.is_patched && !file.refusal && strcmp(file.path, summary->input) != 0)
			ZONE_ADD(&others, path_name(file.path));
		kernels += file.translated_count;
	}
	if (others.count && !path_is_folder(summary->input))
		SAY(summary, "Use --bundle or cocl-run, or patch a whole folder: CUDA is in %s",
		    list_names(summary, &others));
	if (check->may_load && !check->files.count)
		SAY(summary, "It may load modules that do: check their folder, or use cocl-run");
	if (check->files.count)
		SAY(summary, "Found CUDA in %s%s%s", count_of(check->files.count, "file"),
		    kernels ? text_format(", and translated %s", count_of(kernels, "kernel")) : "",
		    summary->has_details ? "" : "; --verbose gives the details");
}

/* Returns how many rows it takes. */
static size_t compose(struct summary *summary)
{
	size_t rows = 0;

	summary->lines = (struct words){ 0 };
	add_verdict(summary);
	add_out_of_reach(summary);
	add_refusals(summary);
	add_advice_on_sass(summary);
	add_libraries(summary);
	add_missing(summary);
	add_functions(summary);
	add_kernels(summary);
	add_unchecked(summary);
	add_fallbacks(summary);
	add_next_steps(summary);
	FOR_EACH (line, &summary->lines)
		rows += divide_up(strlen(line), SCREEN_COLUMNS);
	return rows;
}

static bool print_lines(void *data, struct error *error UNUSED)
{
	struct summary *summary = data;

	while (compose(summary) > SCREEN_ROWS && summary->example_limit)
		summary->example_limit--;
	FOR_EACH (line, &summary->lines)
		cli_print_between("", line, "\n");
	return true;
}

bool summary_print(const struct check *check, const char *input, bool has_details,
		   struct error *error)
{
	struct summary summary = { .check = check,
				   .input = input,
				   .has_details = has_details,
				   .example_limit = MOST_EXAMPLES };
	struct zone zone = { 0 };
	bool done = zone_run(&zone, print_lines, &summary, error);

	zone_release(&zone);
	return done;
}
