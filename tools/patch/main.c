/* cocl-patch: make a prebuilt CUDA program run on OpenCL. */
#include <signal.h>

#include "deploy/compilers.h"
#include "deploy/deploy.h"
#include "deploy/search-path.h"
#include "deploy/staging.h"
#include "inventory/paths.h"
#include "rewrite/rewrite.h"
#include "tools/common/progress.h"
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

static enum exit_status check(const struct request *request, const struct deploy_options *options)
{
	enum exit_status status = STATUS_DONE;
	struct check result;
	struct error error;

	if (!check_input(&result, request->input, options->search_path, options->reporter, &error))
		status = cli_fail(&error);
	else if (request->json)
		status = cli_print_json(report_json(&result, request->input));
	else
		report_print(&result, request->input);
	arena_release(&result.arena);
	return status == STATUS_DONE && result.outlook > OUTLOOK_RUNS ? STATUS_FINDINGS : status;
}

static enum exit_status copy_folder(const struct request *request,
				    const struct deploy_options *options)
{
	bool undoes = request->action == ACTION_UNDO;
	size_t counts[FILE_OUTCOME_COUNT];
	struct error error;

	if (!(undoes ? deploy_undo_folder : deploy_folder)(request->input, request->output, options,
							   counts, &error))
		return cli_fail(&error);
	cli_print_text(stdout, request->output);
	printf(": %zu %s; copied as they are: %zu refused, %zu of NVIDIA's own, %zu others\n",
	       counts[FILE_CHANGED], undoes ? "undone" : "patched", counts[FILE_REFUSED],
	       counts[FILE_NVIDIAS], counts[FILE_OTHER]);
	return counts[FILE_REFUSED] ? STATUS_FINDINGS : STATUS_DONE;
}

static enum exit_status act(const struct request *request, const struct deploy_options *options)
{
	const char *input = request->input;
	const char *output = request->output;
	struct error error;
	bool done;

	if (request->action == ACTION_CHECK)
		return check(request, options);
	if (request->action == ACTION_BUNDLE)
		done = deploy_bundle(input, output, options, &error);
	else if (path_is_folder(input))
		return copy_folder(request, options);
	else if (request->action == ACTION_UNDO)
		done = rewrite_undo(input, output, &(struct rewrite_options){ .warn = cli_warn },
				    &error);
	else
		done = deploy_file(input, output, options, &error);
	return done ? STATUS_DONE : cli_fail(&error);
}

static enum exit_status precompile(const char *input, bool only_patched,
				   const struct deploy_options *options, const char *device)
{
	struct precompilation result;
	struct error error;

	if (!deploy_precompile(input, only_patched, options, &result, &error))
		return cli_fail(&error);
	cli_print_text(stdout, input);
	cli_print_between(": kernels for ", device, ": ");
	printf("%zu compiled, %zu unsupported, %zu failed\n", result.compiled, result.unsupported,
	       result.failed);
	return result.failed || result.missed_a_file ? STATUS_FINDINGS : STATUS_DONE;
}

/* The device comes first: once there is an output, the status cannot say that none was written. */
static enum exit_status act_and_precompile(const struct request *request,
					   const struct deploy_options *options)
{
	char device[DEVICE_NAME_SIZE];

	if (!compilers_probe(options, device))
		return STATUS_FAILED;
	if (!request->output)
		return precompile(request->input, false, options, device);

	enum exit_status status = act(request, options);

	if (status == STATUS_FAILED ||
	    precompile(request->output, true, options, device) == STATUS_DONE)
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
	struct deploy_options options = { .strict = request->strict,
					  .reporter = &progress_reporter };
	const char *misuse = find_misuse(request);
	struct buffer search_path = { 0 };
	enum exit_status status;
	struct error error;

	if (misuse)
		return cli_usage_error("%s", misuse);

	bool ready = request->action == ACTION_UNDO || search_path_make(&search_path, &error);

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
