#include "deploy/interruption.h"

#include <pthread.h>
#include <signal.h>

#include "lib/macros.h"

static struct {
	sigset_t signals;
	void (*tidy)(void);
} watch;

static void *await_interruption(void *unused)
{
	int number;

	if (sigwait(&watch.signals, &number) != 0)
		return unused;
	watch.tidy();
	pthread_sigmask(SIG_UNBLOCK, &watch.signals, NULL);
	raise(number);
	return unused;
}

void interruption_watch(void (*tidy)(void))
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action;
	pthread_t thread;

	watch.tidy = tidy;
	sigemptyset(&watch.signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&watch.signals, numbers[i]);
	pthread_sigmask(SIG_BLOCK, &watch.signals, NULL);
	if (pthread_create(&thread, NULL, await_interruption, NULL) == 0)
		pthread_detach(thread);
	else
		pthread_sigmask(SIG_UNBLOCK, &watch.signals, NULL);
}
