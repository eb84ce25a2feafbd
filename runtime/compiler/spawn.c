/*
 * A child that is cloned with no exit signal is hidden from wait(), but only until it calls exec.
 * So such a child, the go-between, starts the process and ends, leaving it to init. If the program
 * is itself init, as in a container, or adopts orphans, the go-between stays as the parent.
 */
#include "runtime/compiler/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/compiler/environment.h"
#include "runtime/compiler/message.h"

enum {
	GO_BETWEEN_STACK_BYTES = 64 << 10
};

/* It shares our memory, and the thread-local storage of the thread that waits for it. */
struct go_between {
	pid_t process; /* 0 once it is reaped */
	bool stays;
	int connection;
	const char *library;
	char **environment;
	int failure;
	sem_t has_spawned;
	alignas(16) char stack[GO_BETWEEN_STACK_BYTES];
};

/* The C library's own name for it, which sanitizers do not take for a fork. */
int __clone(int (*function)(void *argument), void *stack, int flags, void *argument, ...);

static char loader_path[PATH_MAX];
static char library_path[PATH_MAX];

static int note_loader(struct dl_phdr_info *loaded, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	return strcmp(basename(loaded->dlpi_name), LD_SO) == 0 &&
	       realpath(loaded->dlpi_name, loader_path);
}

/* The names may be relative, so they are read before the program can change its folder. */
__attribute__((constructor)) static void find_paths(void)
{
	int saved_errno = errno;
	Dl_info library;

	if (!dl_iterate_phdr(note_loader, NULL))
		strcpy(loader_path, "/lib64/" LD_SO);
	if (dladdr(library_path, &library) && !realpath(library.dli_fname, library_path))
		*library_path = '\0';
	errno = saved_errno;
}

/* In a session of its own, it is out of reach of an interrupt that the program survives. */
static int spawn(const struct go_between *go_between)
{
	char *const arguments[] = { loader_path, (char *)go_between->library, NULL };
	posix_spawnattr_t attributes;
	sigset_t signals;

	/* The descriptors are this process's own copies. */
	if (dup2(go_between->connection, MESSAGE_DESCRIPTOR) < 0 ||
	    fcntl(MESSAGE_DESCRIPTOR, F_SETFD, 0) != 0)
		return errno;
	closefrom(MESSAGE_DESCRIPTOR + 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETSIGMASK);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	return posix_spawn(NULL, loader_path, NULL, &attributes, arguments,
			   go_between->environment);
}

/* Once the thread goes on, only calls that are already bound and cannot fail are safe here. */
static int run_go_between(void *itself)
{
	struct go_between *go_between = itself;

	signal(SIGCHLD, SIG_DFL);
	go_between->failure = spawn(go_between);
	for (int descriptor = 0; descriptor <= MESSAGE_DESCRIPTOR; descriptor++)
		syscall(SYS_close, descriptor);

	bool waits = go_between->stays && !go_between->failure;

	if (go_between->stays)
		sem_post(&go_between->has_spawned);
	if (waits)
		syscall(SYS_wait4, -1, NULL, 0, NULL);
	return (int)syscall(SYS_exit, 0);
}

static void reap_go_between(struct go_between *go_between)
{
	if (go_between->process > 0)
		TEMP_FAILURE_RETRY(waitpid(go_between->process, NULL, __WCLONE));
	go_between->process = 0;
}

static bool adopts_orphans(void)
{
	int is_subreaper = 0;

	prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
	return is_subreaper || getpid() == 1;
}

/* No handler of the program's may run in the go-between. */
static int start_go_between(struct go_between *go_between)
{
	sigset_t all, before;
	int failure;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	sem_init(&go_between->has_spawned, 0, 0);
	go_between->process =
		__clone(run_go_between, go_between->stack + sizeof go_between->stack,
			go_between->stays ? CLONE_VM : CLONE_VM | CLONE_VFORK, go_between);
	if (go_between->process > 0 && go_between->stays)
		TEMP_FAILURE_RETRY(sem_wait(&go_between->has_spawned));
	failure = go_between->process < 0 ? errno : go_between->failure;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure;
}

/* Returns an errno. */
static int run_library(struct go_between *go_between, const char *library, char **environment,
		       int connection)
{
	int failure;

	reap_go_between(go_between);
	go_between->stays = adopts_orphans();
	go_between->connection = connection;
	go_between->library = library;
	go_between->environment = environment;
	go_between->failure = 0;
	failure = start_go_between(go_between);
	if (!go_between->stays)
		reap_go_between(go_between);
	return failure;
}

bool spawn_compiler(size_t place, int connection, struct error *error)
{
	static struct go_between go_betweens[COMPILER_PROCESS_LIMIT];

	if (access(library_path, R_OK) != 0)
		return error_set(error, library_path, errno, "cannot start the compiler process");

	char **environment = environment_list();
	int failure = environment ? run_library(&go_betweens[place], library_path, environment,
						connection)
				  : ENOMEM;

	free(environment);
	return !failure || error_set(error, NULL, failure, "cannot start the compiler process");
}

bool spawn_library(const char *path, char **environment, int connection, struct error *error)
{
	static struct go_between go_between;
	int failure = access(path, R_OK) == 0
			      ? run_library(&go_between, path, environment, connection)
			      : errno;

	return !failure || error_set(error, path, failure, "cannot start");
}
