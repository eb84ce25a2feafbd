#include "tools/patch/report.h"

#include <inttypes.h>
#include <string.h>

#define TOOLKIT_FORMAT "%u.%u"
#define TOOLKIT_PARTS(version) (version) / 1000, (version) % 1000 / 10

static const char *const outlook_names[] = {
	[OUTLOOK_NO_CUDA] = "no-cuda", [OUTLOOK_RUNS] = "runs",	  [OUTLOOK_PARTLY] = "partly",
	[OUTLOOK_UNKNOWN] = "unknown", [OUTLOOK_FAILS] = "fails",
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

static void print_file(const struct checked_file *file)
{
	cli_print_between("\n", file->path, ": CUDA");
	if (file->toolkit_version)
		printf(" " TOOLKIT_FORMAT, TOOLKIT_PARTS(file->toolkit_version));
	printf("%s%s\n", file->static_cudart ? ", static cudart" : "",
	       file->is_patched ? ", already patched" : "");
	FOR_EACH (library, &file->libraries)
		print_item(&library, "library");
	FOR_EACH (function, &file->functions)
		print_item(&function, "function");
	FOR_EACH (kernel, &file->kernels)
		print_item(&kernel, "kernel");
	if (file->unchecked_ptx_size)
		printf("  not checked: the kernels in its %" PRIu64 " MiB of PTX\n",
		       divide_up(file->unchecked_ptx_size, 1 << 20));
	if (file->awaits_device_link)
		puts("  built with -rdc=true: link it, then check the result");
	if (file->names_compiler)
		puts("  may compile kernels while it runs, which are not checked");
	if (file->out_of_reach)
		printf("  needs cocl-run: it names lib%s, and leaves the loading to other code\n",
		       file->out_of_reach->link_name);
	cli_print_between("  refused: ", file->refusal, "\n");
}

void report_print(const struct check *check)
{
	FOR_EACH (file, &check->files)
		print_file(&file);
	if (check->missing.count)
		putchar('\n');
	FOR_EACH (library, &check->missing) {
		cli_print_between("", library.name, ": not found; ");
		cli_print_between("needed by ", library.needed_by,
				  "; name its folder in LD_LIBRARY_PATH\n");
	}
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
	return json_pack("{so ss so? sb sb sb sb sb sI so so so so}",
			 "file", cli_json_text(file->path),
			 "verdict", outlook_names[file->outlook],
			 "refusal", cli_json_text(file->refusal),
			 "patched", file->is_patched,
			 "awaits_device_link", file->awaits_device_link,
			 "static_cudart", file->static_cudart,
			 "needs_cocl_run", file->out_of_reach != NULL,
			 "compiles_at_run_time", file->names_compiler,
			 "unchecked_ptx_bytes", (json_int_t)file->unchecked_ptx_size,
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
			 "verdict", outlook_names[check->outlook],
			 "files", CLI_JSON_LIST(&check->files, file_json),
			 "missing_libraries", CLI_JSON_LIST(&check->missing, missing_json));
	/* clang-format on */
}
