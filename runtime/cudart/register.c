/* What the constructors of a CUDA program call. Nothing is parsed, and no device is opened. */
#include "runtime/base/log.h"
#include "runtime/cudart/export.h"
#include "runtime/module/kernel.h"
#include "runtime/submit/lifetime.h"

struct fatbin_wrapper {
	uint32_t magic;
	uint32_t version;
	const void *container;
	const void *second; /* a device link's members, or the bundle of a patched object */
};

static void check_registered(bool done, const char *name)
{
	if (!done)
		log_problem("cannot register %s: out of memory", name);
}

EXPORT(struct module *, __cudaRegisterFatBinary, (const struct fatbin_wrapper *wrapper))
{
	bool is_wrapper = wrapper && wrapper->magic == FATBIN_WRAPPER_MAGIC;
	struct module *module = module_create(is_wrapper ? wrapper->container : wrapper);

	if (module)
		module->awaits_exit_handler = true;
	if (module && is_wrapper && wrapper->version == FATBIN_WRAPPER_LINKED)
		module->image.linked_containers = wrapper->second;
	else if (module && is_wrapper)
		module->image.object_bundle = wrapper->second;
	return module;
}

EXPORT(void, __cudaRegisterFatBinaryEnd, (struct module * module))
{
	(void)module;
}

EXPORT(void, __cudaUnregisterFatBinary, (struct module * module))
{
	if (module)
		module_unload(module);
}

/* These three take further arguments, which say nothing that the PTX does not. */

EXPORT(void, __cudaRegisterFunction,
       (struct module * module, const void *stub, const char *unused, const char *name))
{
	(void)unused;
	check_registered(module && kernel_register(module, name, stub), name);
}

EXPORT(void, __cudaRegisterVar,
       (struct module * module, const void *symbol, const char *unused, const char *name))
{
	(void)unused;
	check_registered(module && variable_register(module, name, symbol, NULL), name);
}

EXPORT(void, __cudaRegisterManagedVar,
       (struct module * module, void **pointer, const char *unused, const char *name))
{
	(void)unused;
	check_registered(module && variable_register(module, name, pointer, pointer), name);
}

/* Called before the host first touches a __managed__ variable. */
EXPORT(char, __cudaInitModule, (struct module * module))
{
	struct context *context;
	uint64_t segment;
	cudaError_t status =
		module ? UNLESS_FORKED(context_current(&context)) : cudaErrorInvalidValue;

	if (status == cudaSuccess)
		status = module_segment(module, context, &segment);
	return api_return(__func__, status) == cudaSuccess;
}

/* Registering it does no harm: the calls that would use it fail by name. */
EXPORT(void, __cudaRegisterHostVar, (void))
{
}
