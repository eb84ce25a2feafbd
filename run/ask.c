/*
 * A child that is cloned with no exit signal is hidden from wait(), but only until it calls exec.
 * So such a child, the go-between, starts the helper and waits for it.
 */
#include "run/ask.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/error.h"
#include "run/helper.h"

enum {
	VARIABLE_COUNT = 4
};

struct errand {
	const char *const *arguments;
	int input;
	int output;
};

/* The go-between's exit status. It cannot use memory, which valgrind does not let it share. */
enum outcome {
	ANSWERED,
	REFUSED,
	KILLED,
	NOT_STARTED, /* plus an errno */
};

static char library_folder[PATH_MAX];
static char helper_path[PATH_MAX + sizeof "/../" HELPER_NAME];

/* Libtool builds a program one folder above the libraries. */
void ask_prepare(const char *module)
{
	snprintf(library_folder, sizeof library_folder, "%.*s",
		 (int)(basename(module) - module - 1), module);
	snprintf(helper_path, sizeof helper_path, "%s/" HELPER_NAME, library_folder);
	if (access(helper_path, X_OK) != 0)
		snprintf(helper_path, sizeof helper_path, "%s/../" HELPER_NAME, library_folder);
}

const char *ask_library_folder(void)
{
	return library_folder;
}

/* A search that fails in one folder would fail alike in each of the next. */
void ask_report(const char *name, int number, const char *cause)
{
	static struct error last;
	struct error error;

	error_set(&error, name, number, "%s", cause);
	if (strcmp(error.text, last.text) != 0)
		dprintf(STDERR_FILENO, "cocl-run: %s\n", error.text);
	last = error;
}

/* Only those that place the cache: the rest, such as LD_PRELOAD, are meant for the program. */
static void choose_variables(char *chosen[VARIABLE_COUNT + 1])
{
	static const char *const names[VARIABLE_COUNT] = { "COCL_CACHE", "COCL_CACHE_SIZE", "HOME",
							   "XDG_CACHE_HOME" };

	for (size_t i = 0; i < VARIABLE_COUNT; i++) {
		char *value = getenv(names[i]);

		if (value)
			*chosen++ = value - strlen(names[i]) - strlen("=");
	}
	*chosen = NULL;
}

/* It has its own descriptors and signal actions. */
static int run_go_between(void *argument)
{
	struct errand *errand = argument;
	char *environment[VARIABLE_COUNT + 1];
	int output = fcntl(errand->output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	pid_t helper;
	int status;

	choose_variables(environment);
	signal(SIGCHLD, SIG_DFL);
	dup2(errand->input, STDIN_FILENO);
	fcntl(STDIN_FILENO, F_SETFD, 0);
	dup2(output, STDOUT_FILENO);

	int failure = posix_spawn(&helper, helper_path, NULL, NULL,
				  (char *const *)errand->arguments, environment);

	if (failure)
		return NOT_STARTED + failure;
	if (waitpid(helper, &status, 0) < 0 || !WIFEXITED(status))
		return KILLED;
	return status == 0 ? ANSWERED : REFUSED;
}

/* No handler of the program's may run in the go-between. The loader's lock guards its stack. */
static int run_errand(struct errand *errand)
{
	static alignas(16) char stack[64 << 10];
	sigset_t all, before;
	int outcome = KILLED, status;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);

	pid_t go_between =
		clone(run_go_between, stack + sizeof stack, CLONE_VM | CLONE_VFORK, errand);

	if (go_between < 0)
		outcome = NOT_STARTED + errno;
	else if (waitpid(go_between, &status, __WALL) > 0 && WIFEXITED(status))
		outcome = WEXITSTATUS(status);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return outcome;
}

int ask_helper(const char *const *arguments, const char *input)
{
	struct errand errand = {
		.arguments = arguments,
		.input = open(input ? input : "/dev/null", O_RDONLY | O_CLOEXEC),
	};

	if (errand.input < 0) {
		ask_report(input, errno, "cannot open");
		return -1;
	}
	errand.output = memfd_create("cocl", MFD_CLOEXEC);

	int outcome = errand.output < 0 ? NOT_STARTED + errno : run_errand(&errand);

	close(errand.input);
	if (outcome == ANSWERED)
		return errand.output;
	if (outcome >= NOT_STARTED)
		ask_report(helper_path, outcome - NOT_STARTED, "cannot start");
	else if (outcome == KILLED)
		ask_report(input, 0, HELPER_NAME " was killed while it read this");
	close(errand.output);
	return -1;
}
