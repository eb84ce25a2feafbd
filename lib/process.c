#include "lib/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/confine.h"
#include "lib/walk.h"

enum {
	POLL_MILLISECONDS = 100,
	OUTPUT_SIZE_LIMIT = 64 << 20,
};

struct scratch {
	const char *folder;
};

struct child {
	enum process_manner manner;
	const char *folder; /* the only one that a trial may change */
	char **arguments;
	char **environment;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int start_error;
	pid_t id;
	int output;
	int status;
	bool has_ended;
};

static const int ending_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

static void remove_scratch_folder(void *object)
{
	const struct scratch *scratch = object;

	if (scratch->folder)
		walk_remove(scratch->folder);
}

const char *scratch_folder(struct error *error)
{
	struct scratch *scratch = ZONE_STATE(struct scratch, remove_scratch_folder);
	const char *parent = getenv("TMPDIR");
	struct buffer pattern = { 0 };

	if (scratch->folder)
		return scratch->folder;

	/* A comma would split a path that is passed through -Wl. */
	if (!parent || !path_exists(parent) || strchr(path_resolve(parent), ','))
		parent = P_tmpdir;
	buffer_printf(&pattern, "%s/%s.XXXXXX", path_resolve(parent),
		      program_invocation_short_name);
	scratch->folder = mkdtemp(text_take(&pattern));
	if (!scratch->folder)
		error_set(error, parent, errno, "cannot make a temporary folder");
	return scratch->folder;
}

static char **as_vector(const struct words *words)
{
	char **vector = zone_allocate(words->count + 1, sizeof *vector);

	return memcpy(vector, words->items, words->count * sizeof *vector);
}

/* The rest of the locale stays, since it may bear on what the command makes. */
static char **environment_in_english(void)
{
	const char *all = getenv("LC_ALL");
	bool has_all = all && *all;
	struct words variables = { 0 };

	for (char **variable = environ; *variable; variable++)
		if (!text_fits(*variable,
			       has_all ? "LC_* LANG=* LANGUAGE=*" : "LC_MESSAGES=* LANGUAGE=*"))
			ZONE_ADD(&variables, *variable);
	if (has_all)
		ZONE_ADD(&variables, text_format("LANG=%s", all));
	ZONE_ADD(&variables, "LC_MESSAGES=C");
	return as_vector(&variables);
}

static void spawn(struct child *child)
{
	child->start_error = posix_spawnp(&child->id, child->arguments[0], &child->actions,
					  &child->attributes, child->arguments, child->environment);
}

/* Confinement is for good, so it is a thread of its own that passes it on. */
static void *spawn_confined(void *argument)
{
	struct child *child = argument;

	child->start_error = confine_thread(child->folder);
	if (!child->start_error)
		spawn(child);
	return NULL;
}

/* In a group of its own, so that all of it can be stopped. */
static void spawn_trial(struct child *child, const sigset_t *mask)
{
	pthread_t thread;

	posix_spawn_file_actions_addopen(&child->actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawnattr_setflags(&child->attributes,
				 POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&child->attributes, mask);
	if (!confine_is_possible()) {
		spawn(child);
		return;
	}

	int number = pthread_create(&thread, NULL, spawn_confined, child);
	if (number)
		child->start_error = number;
	else
		pthread_join(thread, NULL);
}

/* Returns an errno value. */
static int start(struct child *child, const sigset_t *mask)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return errno;
	posix_spawnattr_init(&child->attributes);
	posix_spawn_file_actions_init(&child->actions);
	posix_spawn_file_actions_adddup2(&child->actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&child->actions, ends[1], STDERR_FILENO);
	if (child->manner == PROCESS_TRIAL)
		spawn_trial(child, mask);
	else
		spawn(child);
	posix_spawn_file_actions_destroy(&child->actions);
	posix_spawnattr_destroy(&child->attributes);
	close(ends[1]);
	child->output = ends[0];
	if (child->start_error)
		close(ends[0]);
	return child->start_error;
}

/* The terminal's signals do not reach a trial's group, so they wait until it has been stopped. */
static void hold_signals(sigset_t *held, const sigset_t *blocked)
{
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction action;

		if (sigaction(ending_signals[i], NULL, &action) == 0 &&
		    action.sa_handler == SIG_DFL && !sigismember(blocked, ending_signals[i]))
			sigaddset(held, ending_signals[i]);
	}
	sigprocmask(SIG_BLOCK, held, NULL);
}

static bool is_interrupted(const sigset_t *held)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		if (sigismember(held, ending_signals[i]) &&
		    sigismember(&pending, ending_signals[i]))
			return true;
	return false;
}

/* Returns false at the end of the output. */
static bool read_some(const struct child *child, struct buffer *output)
{
	char piece[BUFSIZ];
	ssize_t size = TEMP_FAILURE_RETRY(read(child->output, piece, sizeof piece));

	if (size <= 0)
		return false;
	if (child->manner == PROCESS_SHOWN)
		fwrite(piece, 1, size, stderr);
	if (output->size < OUTPUT_SIZE_LIMIT)
		buffer_add(output, piece, size);
	return true;
}

/* A daemon that the command started may keep the pipe open, so the command's own end counts. */
static void follow(struct child *child, const sigset_t *held, struct buffer *output)
{
	struct pollfd waiting = { .fd = child->output, .events = POLLIN };
	time_t deadline = time(NULL) + PROCESS_TRIAL_SECONDS;

	for (;;) {
		bool is_ready = poll(&waiting, 1, child->has_ended ? 0 : POLL_MILLISECONDS) > 0;

		if (is_ready ? !read_some(child, output) : child->has_ended)
			break;
		if (child->manner == PROCESS_TRIAL &&
		    (time(NULL) > deadline || is_interrupted(held))) {
			kill(-child->id, SIGKILL);
			break;
		}
		if (!is_ready)
			child->has_ended = waitpid(child->id, &child->status, WNOHANG) != 0;
	}
	if (!child->has_ended)
		TEMP_FAILURE_RETRY(waitpid(child->id, &child->status, 0));
	close(child->output);
}

/* Returns an errno value. */
static int run(struct child *child, struct buffer *output)
{
	sigset_t blocked, held;

	/* If it were ignored, the exit status would be lost, and every command would seem to work.
	 */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&held);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	if (child->manner == PROCESS_TRIAL)
		hold_signals(&held, &blocked);

	int number = start(child, &blocked);
	if (!number)
		follow(child, &held, output);
	if (is_interrupted(&held))
		walk_remove(child->folder);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	return number;
}

bool process_run(struct outcome *outcome, const struct words *command, enum process_manner manner,
		 struct error *error)
{
	struct child child = { .manner = manner, .arguments = as_vector(command) };
	struct buffer output = { 0 };

	*outcome = (struct outcome){ .ending = "could not start", .output = "" };
	if (manner == PROCESS_TRIAL && !(child.folder = scratch_folder(error)))
		return false;
	child.environment = manner == PROCESS_SHOWN ? environ : environment_in_english();

	int number = run(&child, &output);
	if (number)
		return error_set(error, command->items[0], number, "cannot run");
	outcome->was_killed = !WIFEXITED(child.status);
	outcome->succeeded = !outcome->was_killed && WEXITSTATUS(child.status) == 0;
	if (outcome->was_killed)
		outcome->ending = text_format("was killed (%s)", strsignal(WTERMSIG(child.status)));
	else
		outcome->ending = text_format("exited with status %d", WEXITSTATUS(child.status));
	size_t size = output.size;
	outcome->output = text_strip_controls(text_take(&output), size);
	return true;
}
