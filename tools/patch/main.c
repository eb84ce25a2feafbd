/* cocl-patch: make a prebuilt CUDA program run on OpenCL. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/table.h"
#include "deploy/compilers.h"
#include "deploy/staging.h"
#include "inventory/needs.h"
#include "inventory/tree.h"
#include "lib/buffer.h"
#include "lib/installation.h"
#include "rewrite/triage.h"
#include "rewrite/verdict.h"
#include "tools/patch/report.h"

static const char help[] =
	"Usage: cocl-patch [--strict] [--precompile] INPUT -o OUTPUT\n"
	"  or:  cocl-patch --check [--json] INPUT\n"
	"  or:  cocl-patch --bundle [--strict] [--precompile] PROGRAM -o FOLDER\n"
	"  or:  cocl-patch --precompile PATCHED\n"
	"  or:  cocl-patch --undo PATCHED -o OUTPUT\n"
	"Make a CUDA executable, library or object, or a whole folder, run on OpenCL.\n"
	"\n"
	"  -o, --output=OUTPUT  write to OUTPUT; the input is never changed\n"
	"      --strict         refuse a file that uses anything unsupported\n"
	"      --check          say whether it will run, with its libraries; write nothing\n"
	"      --json           say that as JSON\n"
	"      --bundle         make a folder that runs where cocl is not installed\n"
	"      --precompile     compile the kernels for this machine now, not at first use\n"
	"      --undo           give back the original, byte for byte\n"
	"  -h, --help           show this help\n"
	"  -V, --version        show the version\n"
	"\n"
	"Exit status: 0 done, even with warnings; 1 --check found a problem, a file\n"
	"in the folder was refused, or a kernel did not compile; 2 could not do the\n"
	"job, and wrote nothing.\n";

/* Above every short option, as getopt_long returns them. */
enum action {
	ACTION_PATCH = 256,
	ACTION_BUNDLE,
	ACTION_CHECK,
	ACTION_UNDO,
};

enum {
	OPTION_JSON = ACTION_UNDO + 1,
	OPTION_PRECOMPILE,
	OPTION_STRICT,
};

static const char short_options[] = CLI_SHORT_OPTIONS "o:";

static const struct option long_options[] = {
	{ "bundle", no_argument, NULL, ACTION_BUNDLE },
	{ "check", no_argument, NULL, ACTION_CHECK },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "output", required_argument, NULL, 'o' },
	{ "precompile", no_argument, NULL, OPTION_PRECOMPILE },
	{ "strict", no_argument, NULL, OPTION_STRICT },
	{ "undo", no_argument, NULL, ACTION_UNDO },
	CLI_LONG_OPTIONS,
	{ 0 },
};

struct request {
	enum action action;
	const char *input;
	const char *output;
	bool json;
	bool precompile;
	bool strict;
};

static bool add_search_folder(struct buffer *path, const char *folder, struct error *error)
{
	if (strpbrk(folder, ":$"))
		return error_set(
			error, folder, 0,
			"the loader cannot find libcocl in a folder with ':' or '$' in its name");
	buffer_printf(path, "%s%s", path->size ? ":" : "", folder);
	return !path->failed || error_set(error, NULL, ENOMEM, "cannot go on");
}

/*
 * Any library in a folder on the path could take the place of the one that the file found before.
 * So an installation has links to ours in a folder of its own.
 */
static bool make_search_path(struct buffer *path, struct error *error)
{
	char *nearby = installation_find(API_SONAME, "runtime", PACKAGE);
	char configured[PATH_MAX];

	snprintf(configured, sizeof configured, "%s/" PACKAGE, configured_library_folder);

	bool is_elsewhere = nearby && strcmp(nearby, configured) != 0;
	bool done = (!is_elsewhere || add_search_folder(path, nearby, error)) &&
		    add_search_folder(path, configured, error);

	free(nearby);
	return done;
}

static void note_lack_of_cuda(const struct survey *survey, const char *path, void *lacks_cuda)
{
	(void)path;
	*(bool *)lacks_cuda = !survey_found_cuda(survey);
}

static void point_to_library(const char *input, struct error *refusal)
{
	struct needs needs = needs_find(input, library_is_cudas);
	const char *library = needs_take_unpatched(&needs);

	if (library)
		error_set(refusal, NULL, 0, "%s, but its library %s seems to: use --bundle",
			  refusal->text, library);
}

static enum exit_status patch_file(const char *input, const char *output,
				   struct rewrite_options options)
{
	bool lacks_cuda = false;
	struct error error;

	options.observe = note_lack_of_cuda;
	options.context = &lacks_cuda;
	if (rewrite_patch(input, output, &options, &error)) {
		needs_warn_of_unpatched(output, NULL);
		return STATUS_DONE;
	}
	if (lacks_cuda)
		point_to_library(input, &error);
	return cli_fail(&error);
}

static enum exit_status act(const struct request *request, const struct rewrite_options *options)
{
	const char *input = request->input;
	const char *output = request->output;
	struct error error;

	switch (request->action) {
	case ACTION_BUNDLE:
		return make_bundle(input, output, options);
	case ACTION_CHECK:
		return check_input(input, options, request->json);
	case ACTION_UNDO:
		if (path_is_folder(input))
			return undo_folder(input, output, options);
		return rewrite_undo(input, output, options, &error) ? STATUS_DONE
								    : cli_fail(&error);
	default:
		if (path_is_folder(input))
			return patch_folder(input, output, options);
		return patch_file(input, output, *options);
	}
}

/* The device comes first: once the output is written, the status can no longer say that nothing
 * was. */
static enum exit_status act_and_precompile(const struct request *request,
					   const struct rewrite_options *options)
{
	char device[DEVICE_NAME_SIZE];

	if (!compilers_probe(options->search_path, device))
		return STATUS_FAILED;
	if (!request->output)
		return precompile_input(request->input, false, options->search_path, device);

	enum exit_status status = act(request, options);

	if (status == STATUS_FAILED ||
	    precompile_input(request->output, true, options->search_path, device) == STATUS_DONE)
		return status;
	return STATUS_FINDINGS;
}

static bool only_precompiles(const struct request *request)
{
	return request->precompile && request->action == ACTION_PATCH && !request->output &&
	       !request->strict;
}

static const char *find_misuse(const struct request *request)
{
	if (request->precompile &&
	    (request->action == ACTION_CHECK || request->action == ACTION_UNDO))
		return "--precompile does not go with --check or --undo";
	if (request->action == ACTION_CHECK)
		return request->output ? "--check writes nothing, so it takes no -o" : NULL;
	if (!only_precompiles(request) && (!request->output || !*request->output))
		return "name the output with -o";
	if (request->json)
		return "--json goes only with --check";
	return request->action == ACTION_UNDO && request->strict
		       ? "--strict does not go with --undo"
		       : NULL;
}

static enum exit_status serve(const struct request *request)
{
	struct rewrite_options options = { .strict = request->strict, .warn = cli_warn };
	const char *misuse = find_misuse(request);
	struct buffer search_path = { 0 };
	enum exit_status status;
	struct error error;

	if (misuse)
		return cli_usage_error("%s", misuse);

	bool ready = request->action == ACTION_UNDO || make_search_path(&search_path, &error);

	options.search_path = search_path.data;
	if (!ready)
		status = cli_fail(&error);
	else if (request->precompile)
		status = act_and_precompile(request, &options);
	else
		status = act(request, &options);
	staging_end();
	buffer_release(&search_path);
	return status;
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = { .action = ACTION_PATCH };
	int option;

	while ((option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1) {
		switch (option) {
		case 'o':
			request.output = optarg;
			break;
		case ACTION_BUNDLE:
		case ACTION_CHECK:
		case ACTION_UNDO:
			if (request.action != ACTION_PATCH && (int)request.action != option)
				return cli_usage_error(
					"give only one of --bundle, --check and --undo");
			request.action = option;
			break;
		case OPTION_JSON:
			request.json = true;
			break;
		case OPTION_PRECOMPILE:
			request.precompile = true;
			break;
		case OPTION_STRICT:
			request.strict = true;
			break;
		default:
			return cli_answer(option, help);
		}
	}
	if (argc - optind != 1)
		return cli_usage_error("give one input file or folder");
	request.input = argv[optind];
	return serve(&request);
}

int main(int argc, char **argv)
{
	cli_start("cocl-patch", argv);
	/* Past a limit on file size, fail the write and clean up rather than be killed. */
	signal(SIGXFSZ, SIG_IGN);
	return cli_finish(run(argc, argv));
}
