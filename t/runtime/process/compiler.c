/* Nothing that a program does to its process upsets the compiler, or shows that there is one. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

static atomic_bool is_done;

/* A program with an OpenCL back end of its own may export these. It never starts that here. */
int clGetPlatformIDs(void);
int clGetDeviceInfo(void);

int clGetPlatformIDs(void)
{
	abort();
}

int clGetDeviceInfo(void)
{
	abort();
}

static void one_kernel(void)
{
	check_new_kernel(1);
}

static void many_kernels(void)
{
	check_new_kernel(1);
	for (uint32_t value = 2; value <= 6; value++)
		check_new_kernel(value);
}

static bool has_library(const char *name)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096];
	bool found = false;

	while (fgets(line, sizeof line, maps))
		found |= strstr(line, name) != NULL;
	fclose(maps);
	return found;
}

static void *draw_numbers(void *count)
{
	uintptr_t sum = 0;

	for (; !is_done || !*(size_t *)count; ++*(size_t *)count, usleep(100))
		sum += random();
	return (void *)sum;
}

static void compile_beside_random(void (*compile)(void))
{
	size_t count = 0;
	pthread_t drawer;
	uintptr_t sum;

	srandom(7);
	REQUIRE(!pthread_create(&drawer, NULL, draw_numbers, &count));
	compile();
	is_done = true;
	pthread_join(drawer, (void **)&sum);
	srandom(7);
	while (count--)
		sum -= random();
	REQUIRE(sum == 0);
}

static void random_numbers(void)
{
	compile_beside_random(one_kernel);
}

static void block_child_signal(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

static void require_no_child(const sigset_t *signals)
{
	REQUIRE(sigtimedwait(signals, NULL, &(struct timespec){ 0 }) < 0);
	REQUIRE(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void kernel_and_libraries(void)
{
	check_new_kernel(1);
	check_libraries();
}

/* Octave waits for SIGCHLD so, and ASTRA takes it for an interrupt. */
static void everything_unseen(void)
{
	sigset_t signals;

	block_child_signal(&signals);
	compile_beside_random(kernel_and_libraries);
	require_no_child(&signals);
	REQUIRE(!has_library("libLLVM") && !has_library("libpocl"));
}

/* Closing its connection ends the compiler process, and a new one starts. */
static void close_descriptors(void)
{
	struct stat status;

	closefrom(STDERR_FILENO + 1);

	int file = open("mine", O_RDWR | O_CREAT | O_TRUNC, 0600);

	for (int copy = file + 1; copy < 16; copy++)
		dup2(file, copy);
	check_new_kernel(2);
	REQUIRE(fstat(file, &status) == 0 && status.st_size == 0);
}

/* As the first process of a container does. */
static void adopts_orphans(void)
{
	sigset_t signals;

	block_child_signal(&signals);
	REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
	check_new_kernel(1);
	close_descriptors();
	require_no_child(&signals);
}

static void ignores_children(void)
{
	signal(SIGCHLD, SIG_IGN);
	REQUIRE(!cudaFree(NULL) && chdir("/") == 0 && clearenv() == 0);
	check_new_kernel(1);
}

static void *run_libraries(void *unused)
{
	kernel_and_libraries();
	return unused;
}

static void small_stack(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 48 << 10);
	REQUIRE(!pthread_create(&thread, &attributes, run_libraries, NULL));
	pthread_join(thread, NULL);
}

static void launch_at_exit(void)
{
	check_new_kernel(2);
	puts("PASS");
}

static void exit_handler(void)
{
	REQUIRE(!cudaFree(NULL));
	atexit(launch_at_exit);
	check_new_kernel(1);
	exit(0);
}

const struct scenario compiler_scenarios[] = {
	{ "one-kernel", one_kernel },
	{ "many-kernels", many_kernels },
	{ "random-numbers", random_numbers },
	{ "everything-unseen", everything_unseen },
	{ "adopts-orphans", adopts_orphans },
	{ "ignores-children", ignores_children },
	{ "small-stack", small_stack },
	{ "exit-handler", exit_handler },
	{ NULL, NULL },
};
