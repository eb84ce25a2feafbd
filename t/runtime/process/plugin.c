/* A plug-in whose constructor runs a kernel; with LOADER defined, the program that loads it. */
#include <dlfcn.h>
#include <stdio.h>

#include "host.h"

#ifdef LOADER
int main(void)
{
	REQUIRE(dlopen("./plugin.so", RTLD_NOW));
	puts("PASS");
	return 0;
}
#else
__attribute__((constructor)) static void start(void)
{
	check_new_kernel(1);
}
#endif
