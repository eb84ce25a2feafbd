#include "runtime/workarounds/shutdown.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	NAP_MICROSECONDS = 1000,
	DRIVER_NAPS = 60 * 1000,
};

/* How glibc runs the destructors of thread_local objects. exit() runs those before all else. */
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *object), void *object, void *library);

atomic_bool shutdown_by_fork;
static void (*_Atomic drain_work)(void);
static atomic_bool has_begun;
static atomic_bool is_driver_closed;
static atomic_uint driver_calls;
static _Thread_local unsigned int own_driver_calls;

bool shutdown_defer(void)
{
	driver_calls++;
	own_driver_calls++;
	if (!is_driver_closed)
		return true;
	shutdown_allow();
	return false;
}

void shutdown_allow(void)
{
	own_driver_calls--;
	driver_calls--;
}

/* The thread that exits may be within one itself, in a signal's handler. */
static void await_driver_calls(void)
{
	for (int nap = 0; driver_calls > own_driver_calls && nap < DRIVER_NAPS; nap++)
		usleep(NAP_MICROSECONDS);
}

/* A library that was loaded late unregisters its kernels before our exit handler runs. */
static void before_exit_handlers(void *unused)
{
	(void)unused;
	has_begun = true;
	if (!shutdown_by_fork)
		await_driver_calls();
}

static void among_exit_handlers(void)
{
	has_begun = true;
	if (shutdown_by_fork)
		return;
	is_driver_closed = true;
	await_driver_calls();
	if (drain_work)
		drain_work();
}

/* Any other thread runs its destructors when it ends, which need not be the end of the process. */
__attribute__((constructor)) static void watch_main_thread(void)
{
	if (gettid() == getpid())
		__cxa_thread_atexit_impl(before_exit_handlers, NULL, &__dso_handle);
}

static void in_forked_child(void)
{
	shutdown_by_fork = true;
	has_begun = true;
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, in_forked_child);
}

void shutdown_arrange(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	watch_main_thread();
	atexit(among_exit_handlers);
}

void shutdown_set_drain(void (*drain)(void))
{
	drain_work = drain;
}

static void announce(void)
{
	has_begun = true;
}

void shutdown_announce_early(void)
{
	atexit(announce);
}

bool shutdown_has_begun(void)
{
	return has_begun;
}
