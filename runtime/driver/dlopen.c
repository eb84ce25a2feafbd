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
#include "runtime/driver/original.h"
#include "runtime/module/version.h"
#include "runtime/opencl/loaded.h"

/* The loader knows it by its soname from then on. ORIGINAL is the compiler that it wraps, if so. */
static void load_facade(const struct facade *facade, const char *original)
{
	static _Atomic uint32_t loaded_count;
	int descriptor = memfd_create("cocl", MFD_CLOEXEC);
	struct buffer file = { 0 };
	struct buffer path = { 0 };

	/* The loader goes by the path, and the descriptor's number may come again. */
	for (uint32_t i = ++loaded_count; i; i--)
		buffer_add_text(&path, "/");
	buffer_printf(&path, "/proc/self/fd/%d", descriptor);

	bool is_written = descriptor >= 0 && !path.failed &&
			  (original ? facade_write_wrapper(facade, original, &file)
				    : facade_write(facade, &file)) &&
			  write(descriptor, file.data, file.size) == (ssize_t)file.size;
	bool is_loaded = is_written && dlopen(path.data, RTLD_NOW);

	if (!is_loaded)
		log_problem("cannot stand in for %s: %s", original ?: facade->soname,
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
					      .toolkit_version = version },
			    NULL);
	return soname;
}

static void note_export(struct facade *facade, struct arena *arena, void *handle, const char *name)
{
	const char *copy = dlsym(handle, name) ? arena_copy(arena, name, strlen(name)) : NULL;

	if (copy)
		LIST_ADD(arena, &facade->exports, copy);
}

/* nvJitLink has each function under the name of every release that it can stand for too. */
static void note_exports(struct facade *facade, struct arena *arena, void *handle)
{
	const struct api_wrapper *wrapper;

	for (size_t i = 0; (wrapper = api_wrapper_at(i)); i++) {
		note_export(facade, arena, handle, wrapper->import.name);
		for (int release = 120; release < API_NEWEST_TOOLKIT / 100 + 20; release++) {
			char name[NAME_MAX];

			snprintf(name, sizeof name, "__%s_%d_%d", wrapper->import.name,
				 release / 10, release % 10);
			note_export(facade, arena, handle, name);
		}
	}
}

/* NVIDIA's file stays loaded. If it is not found, dlopen will say why. */
static const char *substitute_compiler(const struct api_library *library, const char *path,
				       const void *caller, int flags)
{
	static _Thread_local char soname[NAME_MAX];
	void *handle = flags & RTLD_NOLOAD ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD)
					   : original_open(path, caller);
	const char *original = handle ? original_behind(handle, library) : NULL;

	/* cocl-run has given it a facade already. */
	if (!original || strstr(original, FACADE_BYPASS))
		return path;
	snprintf(soname, sizeof soname, "libcocl-%s-%p.so", library->link_name, handle);
	if (!dlopen(soname, RTLD_LAZY | RTLD_NOLOAD)) {
		struct facade facade = { .library = library, .soname = soname };
		struct arena arena = { 0 };

		note_exports(&facade, &arena, handle);
		if (facade.exports.count)
			load_facade(&facade, original);
		arena_release(&arena);
	}
	return dlopen(soname, RTLD_LAZY | RTLD_NOLOAD) ? soname : path;
}

const char *dlopen_substitute(const char *path, const void *caller, int flags);

__attribute__((used)) const char *dlopen_substitute(const char *path, const void *caller, int flags)
{
	const struct api_library *library = path ? api_library_of_file(path) : NULL;

	if (api_library_is_wrapped(library))
		return substitute_compiler(library, path, caller, flags);
	if (!library || library->treatment != API_REPLACED)
		return path;
	if (library == &api_libraries[API_RUNTIME])
		return substitute_cudart(path, caller);
	coclSuggestToolkit(api_toolkit_of_library(path));
	return library->soname;
}

DEFINE_DLOPEN(coclDlopen, dlopen_substitute);
