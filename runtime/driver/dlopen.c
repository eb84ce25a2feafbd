/* A patched file that may load NVIDIA's libraries itself calls coclDlopen in place of dlopen. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/releases.h"
#include "facade/facade.h"
#include "runtime/base/log.h"
#include "runtime/module/version.h"
#include "runtime/opencl/loaded.h"

/* The loader knows it by its soname from then on. */
static void load_facade(const struct facade *facade)
{
	int descriptor = memfd_create("cocl", MFD_CLOEXEC);
	struct buffer file = { 0 };
	struct buffer path = { 0 };

	/* The loader goes by the path, and the descriptor's number may come again. */
	for (uint32_t i = 0; i < facade->toolkit_version / 1000; i++)
		buffer_add_text(&path, "/");
	buffer_printf(&path, "/proc/self/fd/%d", descriptor);

	bool is_written = descriptor >= 0 && !path.failed && facade_write(facade, &file) &&
			  write(descriptor, file.data, file.size) == (ssize_t)file.size;
	bool is_loaded = is_written && dlopen(path.data, RTLD_NOW);

	if (!is_loaded)
		log_problem("cannot stand in for %s: %s", facade->soname,
			    is_written ? dlerror() : strerror(errno));
	if (descriptor >= 0)
		close(descriptor);
	buffer_release(&file);
	buffer_release(&path);
}

/* The layouts of cudart's structures depend on its version, so each has a facade. */
static const char *substitute_cudart(const char *path, const void *caller)
{
	static _Thread_local char soname[sizeof "libcocl-cudart.so.4294967295"];
	uint32_t version = api_toolkit_of_library(path);
	uint32_t callers_version = (uint32_t)runtime_version(caller);

	if (!version || version / 1000 == callers_version / 1000)
		version = callers_version;
	snprintf(soname, sizeof soname, "libcocl-cudart.so.%u", version / 1000);
	if (!dlopen(soname, RTLD_LAZY | RTLD_NOLOAD))
		load_facade(&(struct facade){ .library = &api_libraries[API_RUNTIME],
					      .soname = soname,
					      .toolkit_version = version });
	return soname;
}

const char *dlopen_substitute(const char *path, const void *caller);

__attribute__((used)) const char *dlopen_substitute(const char *path, const void *caller)
{
	const struct api_library *library = path ? api_library_of_file(path) : NULL;

	if (!library || library->treatment != API_REPLACED)
		return path;
	if (library == &api_libraries[API_RUNTIME])
		return substitute_cudart(path, caller);
	coclSuggestToolkit(api_toolkit_of_library(path));
	return library->soname;
}

DEFINE_DLOPEN(coclDlopen, dlopen_substitute);
