/*
 * GCC's OpenMP and OpenACC offloading. Such a program names no CUDA library: libgomp loads a
 * plugin, and the plugin loads libcuda. A patched file registers its device code through here, so
 * that the plugin's dlopen can become coclDlopen first. Nothing else in the process is affected:
 * NVIDIA's OpenCL driver may need the real libcuda.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/log.h"
#include "runtime/cudart/export.h"
#include "runtime/opencl/loaded.h"

#define PLUGIN "libgomp-plugin-nvptx.so.1"
#define REGISTER "GOMP_offload_register_ver"

enum {
	DEVICE_NVIDIA_PTX = 5 /* as libgomp numbers them */
};

typedef void register_function(unsigned int version, const void *host_table, int device,
			       const void *device_code);

void *coclDlopen(const char *path, int flags);

/* libgomp will ask for it by name, and get the one that is loaded. It stays for good. */
static void *open_plugin(const void *in_libgomp)
{
	char beside[PATH_MAX];
	void *plugin = NULL;
	Dl_info libgomp;

	if (dladdr(in_libgomp, &libgomp)) {
		snprintf(beside, sizeof beside, "%.*s" PLUGIN,
			 (int)(basename(libgomp.dli_fname) - libgomp.dli_fname), libgomp.dli_fname);
		plugin = dlopen(beside, RTLD_LAZY);
	}
	return plugin ? plugin : dlopen(PLUGIN, RTLD_LAZY);
}

static void redirect_plugin(const void *in_libgomp)
{
	void *plugin = open_plugin(in_libgomp);
	struct link_map *object;

	if (!plugin || dlinfo(plugin, RTLD_DI_LINKMAP, &object) != 0) {
		log_problem("offloaded code will run on the host: %s", dlerror());
		return;
	}

	const struct import imports[] = { { "dlopen", coclDlopen }, { "coclDlopen", coclDlopen } };

	if (!loaded_rebind(object->l_ld, imports, ARRAY_SIZE(imports)) &&
	    !dlsym(plugin, "coclDlopen"))
		log_problem("%s does not load libcuda with dlopen: patch it too", object->l_name);
}

/* The libgomp of a library that was itself loaded with dlopen is not among the global symbols. */
static void *find_in_libgomp(const void *in_caller)
{
	void *function = dlsym(RTLD_DEFAULT, REGISTER);
	Dl_info caller;

	if (function || !dladdr(in_caller, &caller))
		return function;

	void *handle = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

	if (!handle)
		return NULL;
	function = dlsym(handle, REGISTER);
	dlclose(handle);
	return function;
}

/* Constructors call this, so the loader's lock keeps two calls apart. */
EXPORT(void, coclOffloadRegister,
       (unsigned int version, const void *host_table, int device, const void *device_code))
{
	void *found = find_in_libgomp(device_code);
	register_function *pass_on;

	if (!found) {
		log_problem("offloaded code will run on the host: libgomp has no " REGISTER);
		return;
	}
	if (device == DEVICE_NVIDIA_PTX)
		redirect_plugin(found);
	memcpy(&pass_on, &found, sizeof pass_on);
	pass_on(version, host_table, device, device_code);
}
