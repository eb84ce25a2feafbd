#include "tools/patch/report.h"

#include <string.h>

#define TOOLKIT_FORMAT "%u.%u"
#define TOOLKIT_PARTS(version) (version) / 1000, (version) % 1000 / 10

static const struct {
	const char *name;
	const char *meaning;
} outlooks[] = {
	[OUTLOOK_NO_CUDA] = { "no-cuda", "uses no CUDA, so there is nothing to patch" },
	[OUTLOOK_RUNS] = { "runs", "will run" },
	[OUTLOOK_PARTLY] = { "partly", "will run unless it reaches something unsupported" },
	[OUTLOOK_UNKNOWN] = { "unknown", "may not run: a part of it could not be checked" },
	[OUTLOOK_FAILS] = { "fails", "will not run" },
};

static void print_item(const struct checked_item *item, const char *kind)
{
	const char *name = item->demangled ? item->demangled : item->name;
	const char *last = "";

	printf("  %-8s  %-11s  ", kind, api_support_name(item->support));
	cli_print_between("", name ? name : "(a whole module)", "\n");
	cli_print_between("      ", item->reason, "\n");
	/* The variants of the thread form are mostly refused for one reason, which is given once.
	 */
	FOR_EACH (fallback, &item->fallbacks) {
		if (strcmp(fallback.reason, last) != 0)
			cli_print_between(
				"      on a GPU it may fall back to the slower block form: ",
				fallback.reason, "\n");
		last = fallback.reason;
	}
}

/* Returns how many are unsupported. */
static size_t print_items(const struct checked_items *items, const char *kind)
{
	size_t unsupported = 0;

	FOR_EACH (item, items) {
		print_item(&item, kind);
		unsupported += item.support == API_UNSUPPORTED;
	}
	return unsupported;
}

static size_t print_file(const struct checked_file *file)
{
	size_t unsupported = 0;

	cli_print_between("", file->path, ": CUDA");
	if (file->toolkit_version)
		printf(" " TOOLKIT_FORMAT, TOOLKIT_PARTS(file->toolkit_version));
	printf("%s%s\n", file->static_cudart ? ", static cudart" : "",
	       file->is_patched ? ", already patched" : "");
	unsupported += print_items(&file->libraries, "library");
	unsupported += print_items(&file->functions, "function");
	unsupported += print_items(&file->kernels, "kernel");
	if (file->awaits_device_link)
		puts("  built with -rdc=true: link it, then check the result");
	cli_print_between("  refused: ", file->refusal, "\n");
	return unsupported;
}

void report_print(const struct check *check, const char *input)
{
	bool has_other_unpatched = false; /* which patching the input alone would leave as it is */
	size_t unsupported = 0;

	FOR_EACH (file, &check->files) {
		unsupported += print_file(&file);
		has_other_unpatched |= !file.is_patched && strcmp(file.path, input) != 0;
	}
	FOR_EACH (library, &check->missing) {
		cli_print_between("", library.name, ": not found; ");
		cli_print_between("needed by ", library.needed_by,
				  "; name its folder in LD_LIBRARY_PATH\n");
	}
	if (has_other_unpatched)
		puts("Each file above must be patched: use --bundle, or patch a whole folder.");
	cli_print_text(stdout, input);
	printf(": %s", outlooks[check->outlook].meaning);
	if (unsupported)
		printf(" (%zu unsupported)", unsupported);
	putchar('\n');
}

static json_t *library_json(const struct checked_item *library)
{
	return json_pack("{so sb ss?}", "name", cli_json_text(library->name), "supported",
			 library->support != API_UNSUPPORTED, "reason", library->reason);
}

static json_t *function_json(const struct checked_item *function)
{
	return json_pack("{so sb ss ss?}", "name", cli_json_text(function->name), "supported",
			 function->support != API_UNSUPPORTED, "support",
			 api_support_name(function->support), "reason", function->reason);
}

static json_t *fallback_json(const struct fallback *fallback)
{
	return json_pack("{ss so}", "variant", fallback->variant, "reason",
			 cli_json_text(fallback->reason));
}

static json_t *kernel_json(const struct checked_item *kernel)
{
	/* clang-format off */
	return json_pack("{so? so? sb so? so}",
			 "name", cli_json_text(kernel->name),
			 "demangled", cli_json_text(kernel->demangled),
			 "supported", kernel->support != API_UNSUPPORTED,
			 "reason", cli_json_text(kernel->reason),
			 "fallbacks", CLI_JSON_LIST(&kernel->fallbacks, fallback_json));
	/* clang-format on */
}

static json_t *file_json(const struct checked_file *file)
{
	uint32_t version = file->toolkit_version;
	json_t *toolkit =
		version ? json_sprintf(TOOLKIT_FORMAT, TOOLKIT_PARTS(version)) : json_null();

	/* clang-format off */
	return json_pack("{so ss so? sb sb sb so so so so}",
			 "file", cli_json_text(file->path),
			 "verdict", outlooks[file->outlook].name,
			 "refusal", cli_json_text(file->refusal),
			 "patched", file->is_patched,
			 "awaits_device_link", file->awaits_device_link,
			 "static_cudart", file->static_cudart,
			 "toolkit", toolkit,
			 "libraries", CLI_JSON_LIST(&file->libraries, library_json),
			 "functions", CLI_JSON_LIST(&file->functions, function_json),
			 "kernels", CLI_JSON_LIST(&file->kernels, kernel_json));
	/* clang-format on */
}

static json_t *missing_json(const struct need *need)
{
	return json_pack("{so so}", "name", cli_json_text(need->name), "needed_by",
			 cli_json_text(need->needed_by));
}

json_t *report_json(const struct check *check, const char *input)
{
	/* clang-format off */
	return json_pack("{so ss so so}",
			 "input", cli_json_text(input),
			 "verdict", outlooks[check->outlook].name,
			 "files", CLI_JSON_LIST(&check->files, file_json),
			 "missing_libraries", CLI_JSON_LIST(&check->missing, missing_json));
	/* clang-format on */
}
