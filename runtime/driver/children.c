/* Only the environment reaches every way to start a process, so this adds a module to LD_AUDIT. */
#include "runtime/driver/children.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "api/compilers.h"
#include "lib/buffer.h"
#include "runtime/opencl/loaded.h"

static const char assignment[] = "LD_AUDIT=";

/* The loader may have been given a relative path, and the program may have moved since. */
static char *module_path;

/* Ours stays allocated. Unlike setenv, this frees nothing that another thread may be reading. */
static void assign(char *ours)
{
	size_t count = 0;

	for (; environ && environ[count]; count++) {
		if (strncmp(environ[count], assignment, strlen(assignment)) == 0) {
			__atomic_store_n(&environ[count], ours, __ATOMIC_RELEASE);
			return;
		}
	}

	static char **longer;

	longer = calloc(count + 2, sizeof *longer);
	if (!longer)
		return;
	for (size_t i = 0; i < count; i++)
		longer[i] = environ[i];
	longer[count] = ours;
	__atomic_store_n(&environ, longer, __ATOMIC_RELEASE);
}

static void add_module(void)
{
	static struct buffer text;
	const char *old = getenv("LD_AUDIT") ?: "";

	if (!module_path || strpbrk(module_path, ":$") || strstr(old, API_PTXAS_MODULE) ||
	    strstr(old, API_AUDIT_MODULE))
		return;
	buffer_printf(&text, "%s%s%s%s", assignment, old, *old ? ":" : "", module_path);
	if (!text.failed)
		assign(text.data);
}

void children_watch_ptxas(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, add_module);
}

/* It is beside libcocl, or beside the link by which that was found, or in our own folder there. */
static void find_module(void)
{
	static const char *const folders[] = { "", PACKAGE "/" };
	Dl_info library;

	if (!dladdr(assignment, &library))
		return;
	for (size_t i = 0; !module_path && i < ARRAY_SIZE(folders); i++) {
		struct buffer path = { 0 };

		buffer_printf(&path, "%.*s%s" API_PTXAS_MODULE,
			      (int)(basename(library.dli_fname) - library.dli_fname),
			      library.dli_fname, folders[i]);
		module_path = path.failed ? NULL : realpath(path.data, NULL);
		buffer_release(&path);
	}
}

/* A program may compile before it calls cuInit. */
__attribute__((constructor)) static void prepare_children(void)
{
	static const char *const loaders[] = { "cuModuleLoad", "cuLibraryLoad", "cudaLibraryLoad" };
	const void *program = (const void *)getauxval(AT_PHDR);

	/* The loader cannot use an audit module that has a sanitizer. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	return;
#endif
	find_module();
	for (size_t i = 0; i < ARRAY_SIZE(loaders); i++)
		if (loaded_imports(program, loaders[i]))
			children_watch_ptxas();
}
