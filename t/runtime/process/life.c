/* Forks, exits, signals and faults are as they are under CUDA. */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

/* More than the device runs at once. */
enum {
	MANY_BLOCKS = 1024
};

static sigjmp_buf recovery;
static struct sigaction replaced;
static volatile sig_atomic_t handler_calls;

static int status_of_child(void (*run)(void))
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		run();
		exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

static void use_device(void)
{
	check_new_kernel(1);
}

static void find_device_gone(void)
{
	void *memory;
	int version;

	REQUIRE(cudaMalloc(&memory, 1) == NOT_INITIALIZED);
	REQUIRE(cudaDeviceSynchronize() == NOT_INITIALIZED);
	REQUIRE(!cudaDriverGetVersion(&version));
}

static void forks(void)
{
	REQUIRE(status_of_child(use_device) == 0);
	use_device();
	REQUIRE(status_of_child(find_device_gone) == 0);
	check_new_kernel(2);
}

static void free_at_exit(void)
{
	REQUIRE(cudaDeviceSynchronize() != 0);
}

static void exit_while_running(void)
{
	atexit(free_at_exit);
	REQUIRE(!launch("serve", AWAIT_FLAG, make_flag(), MANY_BLOCKS, NULL));
}

static void *launch_and_stay(void *unused)
{
	uint32_t *cell;

	if (!cudaMalloc(&cell, sizeof *cell))
		launch("late", "st.global.u32 [p], 77;", cell, 1, NULL);
	pause();
	return unused;
}

static useconds_t head_start;

static void exit_beside_thread(void)
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, launch_and_stay, NULL));
	usleep(head_start);
}

static void exit_during_first_call(void)
{
	for (head_start = 500; head_start < 200000; head_start *= 3)
		REQUIRE(status_of_child(exit_beside_thread) == 0);
}

static void float_traps(void)
{
	volatile uint32_t *cell;

	fesetround(FE_UPWARD);
	feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
	cell = make_flag();
	REQUIRE(!launch("divide",
			"ld.global.u32 v, [p]; div.rn.f32 v, 1.0, v; st.global.u32 [p], v;", cell,
			1, NULL));
	REQUIRE(!cudaDeviceSynchronize() && *cell == 0x7f800000);
	*cell = 0x3f800000;
	REQUIRE(!launch("add", "ld.global.u32 v, [p]; add.rn.f32 v, v, 1e-9; st.global.u32 [p], v;",
			cell, 1, NULL));
	REQUIRE(!cudaDeviceSynchronize() && *cell == 0x3f800000);
	REQUIRE(fegetround() == FE_UPWARD && (fegetexcept() & FE_DIVBYZERO));
}

static void do_nothing(void *unused)
{
	(void)unused;
}

/* If any other thread took the signal, its default action would end the process. */
static void blocks_signal_late(void)
{
	sigset_t signals;
	int number;

	use_device();
	REQUIRE(!cudaLaunchHostFunc(NULL, do_nothing, NULL) && !cudaDeviceSynchronize());
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	kill(getpid(), SIGTERM);
	REQUIRE(!sigwait(&signals, &number) && number == SIGTERM);
}

static void check_wild_kernel(void)
{
	REQUIRE(!launch("wild", "st.global.u32 [p+16], 1;", NULL, MANY_BLOCKS, NULL));
	REQUIRE(cudaDeviceSynchronize() == ILLEGAL_ADDRESS);
	REQUIRE(cudaFree(NULL) == ILLEGAL_ADDRESS);
	REQUIRE(!cudaDeviceReset());
	use_device();
}

static void wild_pointer_stops_others(void)
{
	void *stream;

	REQUIRE(!cudaStreamCreateWithFlags(&stream, NON_BLOCKING_STREAM));
	REQUIRE(!launch("serve", AWAIT_FLAG, make_flag(), MANY_BLOCKS, stream));
	check_wild_kernel();
}

/* The host's memory would lie next to the device's. */
static void overrun(void)
{
	static const char *const stores[] = { "st.global.u32 [p+0x2800000], 1;",
					      "st.global.u32 [p+-0x800000], 1;" };
	const size_t size = 64 << 20;

	for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
		REQUIRE(!cudaFree(NULL));

		char *before = malloc(size), *device, *after;

		REQUIRE(!cudaMalloc(&device, 4) && before && (after = malloc(size)));
		REQUIRE(!launch("overrun", stores[i], device, 1, NULL));
		REQUIRE(cudaDeviceSynchronize() == ILLEGAL_ADDRESS && !cudaDeviceReset());
		free(before);
		free(after);
	}
}

static void streams_wait_for_each_other(void)
{
	volatile uint32_t *flag = make_flag();
	void *stream;

	REQUIRE(!cudaStreamCreateWithFlags(&stream, NON_BLOCKING_STREAM));
	REQUIRE(!launch("serve", AWAIT_FLAG, flag, MANY_BLOCKS, stream));
	REQUIRE(!launch("release", "st.volatile.global.u32 [p], 1;", flag, 1, NULL));
	REQUIRE(!cudaDeviceSynchronize());
}

static void fault(void)
{
	static int *volatile nowhere;

	*nowhere = 1;
}

static void recover(int number)
{
	(void)number;
	siglongjmp(recovery, 1);
}

static void pass_to_replaced(int number, siginfo_t *info, void *context)
{
	handler_calls++;
	replaced.sa_sigaction(number, info, context);
}

/* The second handler is set after a launch, and calls the one that it replaced. */
static void own_faults(void)
{
	const struct sigaction second = { .sa_sigaction = pass_to_replaced,
					  .sa_flags = SA_SIGINFO };

	signal(SIGSEGV, recover);
	check_wild_kernel();
	sigaction(SIGSEGV, &second, &replaced);
	check_wild_kernel();
	REQUIRE(handler_calls == 0);
	if (!sigsetjmp(recovery, true))
		fault();
	REQUIRE(handler_calls == 1);
}

static void launch_and_fault(void)
{
	use_device();
	fault();
}

static void own_fault_kills(void)
{
	int status = status_of_child(launch_and_fault);

	REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

const struct scenario life_scenarios[] = {
	{ "forks", forks },
	{ "exit-while-running", exit_while_running },
	{ "exit-during-first-call", exit_during_first_call },
	{ "float-traps", float_traps },
	{ "blocks-signal-late", blocks_signal_late },
	{ "wild-pointer-stops-others", wild_pointer_stops_others },
	{ "overrun", overrun },
	{ "streams-wait-for-each-other", streams_wait_for_each_other },
	{ "own-faults", own_faults },
	{ "own-fault-kills", own_fault_kills },
	{ NULL, NULL },
};
