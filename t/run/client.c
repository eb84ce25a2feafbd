/*
 * client LIBRARY [FUNCTION]: open a cudart or a driver, and print what it says of itself. With
 * LIBRARY as "-", it is one that the program was linked with. FUNCTION is called too.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int function(void *, long);

#ifdef LINKED
function cudaRuntimeGetVersion, cudaFromTheFuture;
function *const imports[] = { cudaRuntimeGetVersion, cudaFromTheFuture };
#endif

/* As in programs that wrap the driver. A facade that called this would come back to it for ever. */
int cuInit(void);
int cuInit(void)
{
	puts("called back");
	return 999;
}

static void *open_library(void *name)
{
	return dlopen(strcmp(name, "-") ? name : NULL, RTLD_NOW);
}

static void end_for_signal(int number)
{
	_exit(number);
}

int main(int count, char **arguments)
{
	pthread_t thread;
	void *library;
	int version = 0;

	signal(SIGCHLD, end_for_signal);
	pthread_create(&thread, NULL, open_library, arguments[1]);
	pthread_join(thread, &library);
	if (!library || waitpid(-1, NULL, WNOHANG | __WALL) != -1 || errno != ECHILD)
		return 1;

	function *get_version = dlsym(library, "cudaRuntimeGetVersion");
	function *named = count > 2 ? dlsym(library, arguments[2]) : NULL;
	Dl_info place;

	if (get_version && get_version(&version, 0) == 0 && dladdr(get_version, &place))
		printf("%d in %s\n", version, basename(place.dli_fname));
	if (count > 2 && named)
		printf("%s gives %d\n", arguments[2], named(NULL, 0));
	else if (count > 2)
		printf("no %s\n", arguments[2]);
	return 0;
}
