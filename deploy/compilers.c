#include "deploy/compilers.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/table.h"
#include "tools/common/cli.h"
#include "tools/common/progress.h"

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
	const char *search_path;
	const struct compile_job *jobs;
	size_t job_count;
	struct board *board;
	pid_t processes[PROCESS_LIMIT];
};

static void *open_library(const char *search_path, struct error *error)
{
	char path[PATH_MAX];

	for (const char *folder = search_path; *folder; folder += *folder == ':') {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof path, "%.*s/" API_SONAME, length, folder);
		if (access(path, F_OK) == 0)
			break;
		folder += length;
	}

	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		error_set(error, NULL, 0, "cannot load libcocl: %s", dlerror());
	return library;
}

static const struct precompiler *load_precompiler(const char *search_path, struct error *error)
{
	void *library = open_library(search_path, error);
	const struct precompiler *precompiler = NULL;
	precompiler_getter *get;

	if (!library)
		return NULL;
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
		progress_step_to(index + 1, job->name);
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
	const struct precompiler *precompiler = load_precompiler(crew->search_path, &error);
	const char *device = precompiler ? precompiler->start() : NULL;

	if (!precompiler)
		cli_fail(&error);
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
		progress_fail(&error);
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
		progress_fail(&error);
		start_process(crew, seat);
	} else if (status != 0) {
		error_set(&error, NULL, 0, "the OpenCL driver failed to start: %s", cause);
		progress_fail(&error);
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
		progress_fail(&error);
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

bool compilers_probe(const char *search_path, char device[DEVICE_NAME_SIZE])
{
	struct crew crew = { .search_path = search_path };

	if (!run_crew(&crew))
		return false;
	memcpy(device, crew.board->device, DEVICE_NAME_SIZE);
	munmap(crew.board, sizeof *crew.board);
	return *device != '\0';
}

void compilers_run(const char *search_path, const struct compile_job *jobs, size_t job_count,
		   size_t counts[PRECOMPILE_OUTCOME_COUNT])
{
	struct crew crew = { .search_path = search_path, .jobs = jobs, .job_count = job_count };

	counts[PRECOMPILE_DONE] = 0;
	counts[PRECOMPILE_UNSUPPORTED] = 0;
	progress_start(job_count);
	if (job_count && run_crew(&crew)) {
		counts[PRECOMPILE_DONE] = crew.board->counts[PRECOMPILE_DONE];
		counts[PRECOMPILE_UNSUPPORTED] = crew.board->counts[PRECOMPILE_UNSUPPORTED];
		munmap(crew.board, sizeof *crew.board);
	}
	progress_end();
	counts[PRECOMPILE_FAILED] =
		job_count - counts[PRECOMPILE_DONE] - counts[PRECOMPILE_UNSUPPORTED];
}
