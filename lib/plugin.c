#include "lib/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/buffer.h"
#include "lib/installation.h"

static void *load(const char *built_in, const char *installed_in, const char *file,
		  const char *symbol, struct error *error)
{
	char *folder = installation_find(file, built_in, installed_in);
	struct buffer path = { 0 };

	if (folder)
		buffer_printf(&path, "%s/%s", folder, file);
	else
		buffer_printf(&path, "%s/%s/%s", configured_library_folder, installed_in, file);
	free(folder);

	void *module = path.failed ? NULL : dlopen(path.data, RTLD_LAZY | RTLD_LOCAL);
	void *address = module ? dlsym(module, symbol) : NULL;
	if (!address)
		error_set(error, NULL, 0, "cannot load the module %s: %s", file,
			  path.failed ? "out of memory" : dlerror());
	buffer_release(&path);
	return address;
}

void *plugin_load(const char *folder, const char *name, const char *symbol, struct error *error)
{
	char file[NAME_MAX + 1];

	snprintf(file, sizeof file, "%s.so", name);
	return load(folder, PACKAGE, file, symbol, error);
}

void *plugin_load_library(const char *folder, const char *soname, const char *symbol,
			  struct error *error)
{
	return load(folder, ".", soname, symbol, error);
}
