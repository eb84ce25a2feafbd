/* The report of cocl-patch --check, as text. */
#include <string.h>

#include "tools/patch/report.h"

static bool is_set(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* A line under an item. */
static void print_remark(const char *lead, const char *text)
{
	printf("      %s", lead);
	cli_print_text(stdout, text);
	putchar('\n');
}

/* The variants of the thread form are mostly refused for one reason, which is given once. */
static void print_fallbacks(const json_t *fallbacks)
{
	const char *last = "";

	for (size_t i = 0; i < json_array_size(fallbacks); i++) {
		const char *reason = cli_json_field(json_array_get(fallbacks, i), "reason");

		if (strcmp(reason, last) != 0)
			print_remark("on a GPU it may fall back to the slower block form: ",
				     reason);
		last = reason;
	}
}

static void print_item(const json_t *item, const char *kind)
{
	const char *support = cli_json_field(item, "support");
	const char *name = cli_json_field(item, "demangled");
	const char *reason = cli_json_field(item, "reason");

	if (!support)
		support = is_set(item, "supported") ? "supported" : "unsupported";
	if (!name)
		name = cli_json_field(item, "name");
	printf("  %-8s  %-11s  ", kind, support);
	cli_print_text(stdout, name ? name : "(a whole module)");
	putchar('\n');
	if (reason)
		print_remark("", reason);
	print_fallbacks(json_object_get(item, "fallbacks"));
}

/* Returns how many are unsupported. */
static size_t print_items(const json_t *file, const char *part, const char *kind)
{
	const json_t *items = json_object_get(file, part);
	size_t unsupported = 0;

	for (size_t i = 0; i < json_array_size(items); i++) {
		print_item(json_array_get(items, i), kind);
		unsupported += !is_set(json_array_get(items, i), "supported");
	}
	return unsupported;
}

static size_t print_file(const json_t *file)
{
	const char *toolkit = cli_json_field(file, "toolkit");
	const char *refusal = cli_json_field(file, "refusal");
	size_t unsupported = 0;

	cli_print_text(stdout, cli_json_field(file, "file"));
	printf(": CUDA%s%s%s%s\n", toolkit ? " " : "", toolkit ? toolkit : "",
	       is_set(file, "static_cudart") ? ", static cudart" : "",
	       is_set(file, "patched") ? ", already patched" : "");
	unsupported += print_items(file, "libraries", "library");
	unsupported += print_items(file, "functions", "function");
	unsupported += print_items(file, "kernels", "kernel");
	if (is_set(file, "awaits_device_link"))
		puts("  built with -rdc=true: link it, then check the result");
	if (refusal)
		printf("  refused: %s\n", refusal);
	return unsupported;
}

static void print_missing(const json_t *library)
{
	cli_print_text(stdout, cli_json_field(library, "name"));
	fputs(": not found; needed by ", stdout);
	cli_print_text(stdout, cli_json_field(library, "needed_by"));
	puts("; name its folder in LD_LIBRARY_PATH");
}

static const char *explain_verdict(const char *verdict)
{
	static const char *const meanings[][2] = {
		{ "no-cuda", "uses no CUDA, so there is nothing to patch" },
		{ "runs", "will run" },
		{ "partly", "will run unless it reaches something unsupported" },
		{ "unknown", "may not run: a part of it could not be checked" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (strcmp(verdict, meanings[i][0]) == 0)
			return meanings[i][1];
	return "will not run";
}

/* Patching the input alone would leave these as they are. */
static size_t count_other_unpatched(const json_t *files, const char *input)
{
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(files); i++) {
		const json_t *file = json_array_get(files, i);

		count += !is_set(file, "patched") &&
			 strcmp(cli_json_field(file, "file"), input) != 0;
	}
	return count;
}

void check_print(const json_t *report)
{
	const json_t *files = json_object_get(report, "files");
	const json_t *missing = json_object_get(report, "missing_libraries");
	const char *input = cli_json_field(report, "input");
	size_t unsupported = 0;

	for (size_t i = 0; i < json_array_size(files); i++)
		unsupported += print_file(json_array_get(files, i));
	for (size_t i = 0; i < json_array_size(missing); i++)
		print_missing(json_array_get(missing, i));
	if (count_other_unpatched(files, input))
		puts("Each file above must be patched: use --bundle, or patch a whole folder.");
	cli_print_text(stdout, input);
	printf(": %s", explain_verdict(cli_json_field(report, "verdict")));
	if (unsupported)
		printf(" (%zu unsupported)", unsupported);
	putchar('\n');
}
