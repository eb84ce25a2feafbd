#include "deploy/compilers.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/table.h"
#include "deploy/search-path.h"

enum {
	PROCESS_LIMIT = 64
};

/* Memory that all the processes share. */
struct board {
	char device[DEVICE_NAME_SIZE];
	atomic_size_t jobs_taken;
	atomic_size_t counts[PRECOMPILE_OUTCOME_COUNT];
	const struct compile_job *in_hand[PROCESS_LIMIT]; /* of each process, or NULL */
};

struct crew {
	const struct deploy_options *options;
	const struct compile_job *jobs;
	size_t job_count;
	struct board *board;
	pid_t processes[PROCESS_LIMIT];
};

static const struct precompiler *load_precompiler(const char *search_path, struct error *error)
{
	const struct precompiler *precompiler = NULL;
	precompiler_getter *get;
	char path[PATH_MAX];

	/* If it is nowhere, the loader says so. */
	search_path_find(search_path, API_SONAME, path);

	void *library = dlopen(path, RTLD_NOW);

	if (!library) {
		error_set(error, NULL, 0, "cannot load libcocl: %s", dlerror());
		return NULL;
	}
	*(void **)&get = dlsym(library, PRECOMPILER_SYMBOL);
	if (get)
		precompiler = get(PACKAGE_VERSION);
	if (!precompiler)
		error_set(error, NULL, 0, "the libcocl in %s is of another version", search_path);
	return precompiler;
}

static void take_jobs(const struct crew *crew, size_t seat, const struct precompiler *precompiler)
{
	const struct compile_module *opened = NULL;
	struct board *board = crew->board;
	struct module *module = NULL;

	for (size_t index; (index = board->jobs_taken++) < crew->job_count;) {
		const struct compile_job *job = &crew->jobs[index];

		board->in_hand[seat] = job;
		crew->options->reporter->step(index + 1, job->name);
		if (job->module != opened) {
			if (module)
				precompiler->close(module);
			opened = job->module;
			module = precompiler->open(opened->path, opened->ptx, opened->ptx_size);
		}
		if (module)
			board->counts[precompiler->compile(module, job->kernel)]++;
		board->in_hand[seat] = NULL;
	}
}

static void work(const struct crew *crew, size_t seat)
{
	struct error error;
	const struct precompiler *precompiler =
		load_precompiler(crew->options->search_path, &error);
	const char *device = precompiler ? precompiler->start() : NULL;

	if (!precompiler)
		crew->options->reporter->fail(&error);
	if (!device)
		return;
	if (crew->job_count)
		take_jobs(crew, seat, precompiler);
	else
		snprintf(crew->board->device, sizeof crew->board->device, "%s", device);
}

static void start_process(struct crew *crew, size_t seat)
{
	struct error error;

	fflush(stdout);
	crew->board->in_hand[seat] = NULL;
	crew->processes[seat] = fork();
	if (crew->processes[seat] == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		work(crew, seat);
		_exit(0);
	}
	if (crew->processes[seat] < 0) {
		error_set(&error, NULL, errno, "cannot start a process");
		crew->options->reporter->fail(&error);
	}
}

/* One kernel that brings down the driver does not stop the rest. */
static void note_end(struct crew *crew, size_t seat, int status)
{
	const struct compile_job *job = crew->board->in_hand[seat];
	const char *cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited";
	struct error error;

	if (job) {
		error_set(&error, job->module->path, 0, "the OpenCL driver failed on kernel %s: %s",
			  job->name, cause);
		crew->options->reporter->fail(&error);
		start_process(crew, seat);
	} else if (status != 0) {
		error_set(&error, NULL, 0, "the OpenCL driver failed to start: %s", cause);
		crew->options->reporter->fail(&error);
	}
}

static size_t count_seats(const struct crew *crew)
{
	cpu_set_t processors;

	if (!crew->job_count || sched_getaffinity(0, sizeof processors, &processors) != 0)
		return 1;
	return MIN(MIN((size_t)CPU_COUNT(&processors), crew->job_count), PROCESS_LIMIT);
}

/* With no jobs, one process names the device. The caller unmaps the board. */
static bool run_crew(struct crew *crew)
{
	size_t seats = count_seats(crew);
	struct error error;
	int status;

	crew->board = mmap(NULL, sizeof *crew->board, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (crew->board == MAP_FAILED) {
		error_set(&error, NULL, errno, "cannot start a process");
		crew->options->reporter->fail(&error);
		return false;
	}
	/* If our parent ignored it, no status would reach us. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t seat = 0; seat < seats; seat++)
		start_process(crew, seat);
	for (pid_t ended; (ended = wait(&status)) > 0;)
		for (size_t seat = 0; seat < seats; seat++)
			if (crew->processes[seat] == ended)
				note_end(crew, seat, status);
	return true;
}

bool compilers_probe(const struct deploy_options *options, char device[DEVICE_NAME_SIZE])
{
	struct crew crew = { .options = options };

	if (!run_crew(&crew))
		return false;
	memcpy(device, crew.board->device, DEVICE_NAME_SIZE);
	munmap(crew.board, sizeof *crew.board);
	return *device != '\0';
}

void compilers_run(const struct deploy_options *options, const struct compile_job *jobs,
		   size_t job_count, struct precompilation *result)
{
	struct crew crew = { .options = options, .jobs = jobs, .job_count = job_count };

	result->compiled = 0;
	result->unsupported = 0;
	options->reporter->start(job_count);
	if (job_count && run_crew(&crew)) {
		result->compiled = crew.board->counts[PRECOMPILE_DONE];
		result->unsupported = crew.board->counts[PRECOMPILE_UNSUPPORTED];
		munmap(crew.board, sizeof *crew.board);
	}
	options->reporter->end();
	result->failed = job_count - result->compiled - result->unsupported;
}
