/* A CUlibrary is a CUmodule: ours are loaded on whichever device uses them. */
#include "runtime/driver/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/allocation/ownership.h"
#include "runtime/base/log.h"
#include "runtime/driver/call.h"
#include "runtime/driver/container.h"
#include "runtime/driver/launch.h"
#include "runtime/module/kernel.h"
#include "runtime/submit/lifetime.h"
#include "runtime/workarounds/shelter.h"
#include "runtime/workarounds/shutdown.h"

enum {
	JIT_WALL_TIME = 2,
	JIT_INFO_LOG = 3, /* each log's size is the next option */
	JIT_ERROR_LOG = 5,
	LAZY_LOADING = 2,
};

/* The program knows it by `module`, and each of its kernels by that kernel's signature. */
struct loaded_module {
	struct handle handle;
	struct module *module;
	void *container;
};

static const struct jit_options no_options;

bool jit_options_are_whole(const struct jit_options *options)
{
	return !options->count || (options->names && options->values);
}

static void **find_option(const struct jit_options *options, int name)
{
	for (unsigned int i = 0; i < options->count; i++)
		if (options->names[i] == name)
			return &options->values[i];
	return NULL;
}

static void write_log(const struct jit_options *options, int name, const char *text)
{
	void **log = find_option(options, name);
	void **size = find_option(options, name + 1);

	if (!log || !*log || !size || !(unsigned int)(uintptr_t)*size)
		return;
	snprintf(*log, (unsigned int)(uintptr_t)*size, "%s", text);
	*size = memory_pointer(strlen(*log));
}

void jit_options_report(const struct jit_options *options, const char *error_text)
{
	void **time = find_option(options, JIT_WALL_TIME);

	if (time)
		*time = NULL; /* the bits of 0.0f: translation waits for the first launch */
	write_log(options, JIT_INFO_LOG, "");
	write_log(options, JIT_ERROR_LOG, error_text);
}

static void discard(struct loaded_module *loaded)
{
	const struct module_layout *layout = loaded->module ? loaded->module->image.layout : NULL;

	/* The module then stays, and it points into the container. */
	if (shutdown_has_begun())
		return;
	handle_remove(HANDLE_MODULE, &loaded->handle);
	for (uint32_t i = 0; layout && i < layout->kernel_count; i++)
		launch_forget_settings(&layout->kernels[i]);
	if (loaded->module)
		module_unload(loaded->module);
	free(loaded->container);
	free(loaded);
}

struct opening {
	struct image *image;
	struct error *error;
	bool done;
};

static void open_image(void *argument)
{
	struct opening *opening = argument;

	opening->done = image_open(opening->image, opening->error);
}

static cudaError_t open_container(struct loaded_module *loaded, struct error *error)
{
	struct module *module = loaded->module = module_create(loaded->container);
	const struct module_layout *layout;

	if (!module)
		return cudaErrorMemoryAllocation;

	struct opening opening = { &module->image, error, false };

	shelter_call(open_image, &opening);
	if (!opening.done)
		return module->image.ptx_text ? DRIVER_INVALID_PTX
					      : cudaErrorNoKernelImageForDevice;
	layout = module->image.layout;
	for (uint32_t i = 0; i < layout->kernel_count; i++)
		if (!kernel_register(module, layout->kernels[i].name, &layout->kernels[i]))
			return cudaErrorMemoryAllocation;
	error->text[0] = '\0';
	return handle_add(HANDLE_MODULE, &loaded->handle, module) ? cudaSuccess
								  : cudaErrorMemoryAllocation;
}

/* From the file PATH or, if that is null, from IMAGE. */
static cudaError_t load(struct module **result, const char *path, const void *image,
			struct jit_options options)
{
	struct loaded_module *loaded;
	struct error error = { "" };
	cudaError_t status;
	size_t size;

	if (!result || !jit_options_are_whole(&options))
		return cudaErrorInvalidValue;
	loaded = calloc(1, sizeof *loaded);
	if (!loaded)
		return cudaErrorMemoryAllocation;
	status = path ? container_from_file(path, &loaded->container, &size, &error)
		      : container_from_image(image, SIZE_MAX, &loaded->container, &size, &error);
	if (status == cudaSuccess)
		status = open_container(loaded, &error);
	jit_options_report(&options, error.text);
	/* Programs try their cache so. */
	if (status == DRIVER_FILE_NOT_FOUND)
		log_trace(LOG_API, "%s", error.text);
	else if (error.text[0])
		log_problem("%s", error.text);
	if (status == cudaSuccess)
		*result = loaded->module;
	else
		discard(loaded);
	return status;
}

static cudaError_t check(const struct module *module)
{
	return handle_find(HANDLE_MODULE, module) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t unload(const struct module *module)
{
	TRY(check(module));
	ownership_remove(module);
	discard(handle_find(HANDLE_MODULE, module));
	return cudaSuccess;
}

static void unload_owned(void *module)
{
	unload(module);
}

/* A library, unlike a module, belongs to no context. */
static cudaError_t load_module(struct module **result, const char *path, const void *image,
			       struct jit_options options)
{
	TRY(load(result, path, image, options));
	ownership_add(*result, unload_owned);
	return cudaSuccess;
}

static cudaError_t get_function(const void **function, const struct module *module,
				const char *name)
{
	TRY(check(module));
	if (!name)
		return cudaErrorInvalidValue;
	for (uint32_t i = 0; i < module->image.layout->kernel_count; i++)
		if (strcmp(module->image.layout->kernels[i].name, name) == 0)
			return STORE(function, &module->image.layout->kernels[i]);
	return DRIVER_NOT_FOUND;
}

static cudaError_t count_functions(unsigned int *count, const struct module *module)
{
	TRY(check(module));
	return STORE(count, module->image.layout->kernel_count);
}

static cudaError_t list_functions(const void **functions, unsigned int room,
				  const struct module *module)
{
	TRY(check(module));
	if (!functions)
		return cudaErrorInvalidValue;
	for (uint32_t i = 0; i < MIN(room, module->image.layout->kernel_count); i++)
		functions[i] = &module->image.layout->kernels[i];
	return cudaSuccess;
}

static cudaError_t locate_variable(uint64_t *address, size_t *size, struct module *module,
				   const struct module_variable *variable)
{
	struct context *context;
	uint64_t segment;

	TRY(context_current(&context));
	TRY(module_segment(module, context, &segment));
	if (address)
		*address = segment + variable->offset;
	if (size)
		*size = variable->size;
	return cudaSuccess;
}

static cudaError_t find_variable(const struct module *module, const char *name,
				 const struct module_variable **variable)
{
	TRY(check(module));
	if (!name)
		return cudaErrorInvalidValue;
	for (uint32_t i = 0; i < module->image.layout->variable_count; i++) {
		*variable = &module->image.layout->variables[i];
		if (strcmp((*variable)->name, name) == 0)
			return cudaSuccess;
	}
	return DRIVER_NOT_FOUND;
}

static cudaError_t get_global(uint64_t *address, size_t *size, struct module *module,
			      const char *name)
{
	const struct module_variable *variable;

	TRY(find_variable(module, name, &variable));
	return address || size ? locate_variable(address, size, module, variable)
			       : cudaErrorInvalidValue;
}

static cudaError_t get_managed(uint64_t *address, size_t *size, struct module *module,
			       const char *name)
{
	const struct module_variable *variable;

	TRY(find_variable(module, name, &variable));
	return variable->managed ? get_global(address, size, module, name) : DRIVER_NOT_FOUND;
}

static cudaError_t get_module(const struct module **result, const struct module *library)
{
	TRY(check(library));
	return STORE(result, library);
}

#define GIVEN_OPTIONS ((struct jit_options){ count, names, values })

DRIVER_FUNCTION(cuModuleLoad, NEEDS_CONTEXT, (struct module * *module, const char *path),
		load_module(module, path, NULL, no_options))

DRIVER_FUNCTION(cuModuleLoadData, NEEDS_CONTEXT, (struct module * *module, const void *image),
		load_module(module, NULL, image, no_options))

DRIVER_FUNCTION(cuModuleLoadFatBinary, NEEDS_CONTEXT, (struct module * *module, const void *image),
		load_module(module, NULL, image, no_options))

DRIVER_FUNCTION(cuModuleLoadDataEx, NEEDS_CONTEXT,
		(struct module * *module, const void *image, unsigned int count, const int *names,
		 void **values),
		load_module(module, NULL, image, GIVEN_OPTIONS))

/* These two take a library's own options too, which only spare NVIDIA's driver some memory. */

DRIVER_FUNCTION(cuLibraryLoadData, NEEDS_INIT,
		(struct module * *module, const void *image, const int *names, void **values,
		 unsigned int count),
		load(module, NULL, image, GIVEN_OPTIONS))

DRIVER_FUNCTION(cuLibraryLoadFromFile, NEEDS_INIT,
		(struct module * *module, const char *path, const int *names, void **values,
		 unsigned int count),
		load(module, path, NULL, GIVEN_OPTIONS))

#define MODULE_AND_LIBRARY(name, library_name, parameters, result) \
	DRIVER_FUNCTION(name, NEEDS_INIT, parameters, result)      \
	DRIVER_FUNCTION(library_name, NEEDS_INIT, parameters, result)

MODULE_AND_LIBRARY(cuModuleUnload, cuLibraryUnload, (const struct module *module), unload(module))

MODULE_AND_LIBRARY(cuModuleGetFunction, cuLibraryGetKernel,
		   (const void **function, const struct module *module, const char *name),
		   get_function(function, module, name))

MODULE_AND_LIBRARY(cuModuleGetFunctionCount, cuLibraryGetKernelCount,
		   (unsigned int *count, const struct module *module),
		   count_functions(count, module))

MODULE_AND_LIBRARY(cuModuleEnumerateFunctions, cuLibraryEnumerateKernels,
		   (const void **functions, unsigned int room, const struct module *module),
		   list_functions(functions, room, module))

DRIVER_FUNCTION(cuModuleGetGlobal_v2, NEEDS_INIT,
		(uint64_t * address, size_t *size, struct module *module, const char *name),
		get_global(address, size, module, name))

DRIVER_FUNCTION(cuLibraryGetGlobal, NEEDS_CONTEXT,
		(uint64_t * address, size_t *size, struct module *module, const char *name),
		get_global(address, size, module, name))

DRIVER_FUNCTION(cuLibraryGetManaged, NEEDS_INIT,
		(uint64_t * address, size_t *size, struct module *module, const char *name),
		get_managed(address, size, module, name))

DRIVER_FUNCTION(cuLibraryGetModule, NEEDS_CONTEXT,
		(const struct module **module, const struct module *library),
		get_module(module, library))

DRIVER_FUNCTION(cuModuleGetLoadingMode, NEEDS_INIT, (int *mode), STORE(mode, LAZY_LOADING))

/* The runtime API has libraries too. */

API_FUNCTION(cudaLibraryLoadData,
	     (struct module * *module, const void *image, const int *names, void **values,
	      unsigned int count),
	     load(module, NULL, image, GIVEN_OPTIONS))

API_FUNCTION(cudaLibraryLoadFromFile,
	     (struct module * *module, const char *path, const int *names, void **values,
	      unsigned int count),
	     load(module, path, NULL, GIVEN_OPTIONS))

API_FUNCTION(cudaLibraryUnload, (const struct module *module), unload(module))

API_FUNCTION(cudaLibraryGetKernel,
	     (const void **function, const struct module *module, const char *name),
	     get_function(function, module, name))

API_FUNCTION(cudaLibraryGetKernelCount, (unsigned int *count, const struct module *module),
	     count_functions(count, module))

API_FUNCTION(cudaLibraryEnumerateKernels,
	     (const void **functions, unsigned int room, const struct module *module),
	     list_functions(functions, room, module))

API_FUNCTION(cudaLibraryGetGlobal,
	     (uint64_t * address, size_t *size, struct module *module, const char *name),
	     get_global(address, size, module, name))
