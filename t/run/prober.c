/* prober LIBRARY: ask whether it is loaded, tidy up as a daemon does, open it, and print its
 * folder. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
	FIRST_DESCRIPTOR = 3,
	DESCRIPTOR_LIMIT = 32,
};

int main(int count, char **arguments)
{
	char folder[PATH_MAX];

	if (count != 2 || dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD))
		return 1;
	for (int descriptor = FIRST_DESCRIPTOR; descriptor < DESCRIPTOR_LIMIT; descriptor++)
		dup2(STDOUT_FILENO, descriptor);

	void *library = dlopen(arguments[1], RTLD_NOW);

	if (!library || dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD) != library ||
	    dlinfo(library, RTLD_DI_ORIGIN, folder) != 0)
		return 2;
	for (int descriptor = FIRST_DESCRIPTOR; descriptor < DESCRIPTOR_LIMIT; descriptor++)
		if (fcntl(descriptor, F_GETFD) != 0)
			return 3;
	puts(folder);
	return 0;
}
