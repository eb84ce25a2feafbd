#include "runtime/interop/precompile.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/log.h"
#include "runtime/compiler/cache.h"
#include "runtime/compiler/compile.h"
#include "runtime/cudart/export.h"
#include "runtime/module/kernel.h"
#include "runtime/submit/lifetime.h"

/* Between them these need every build. Smaller ones go first, since a larger build serves them. */
static const uint32_t blocks[][3] = {
	{ 256, 1, 1 },
	{ 384, 1, 1 },
	{ 512, 1, 1 },
	{ 768, 1, 1 },
	{ WARP_SIZE, 16, 1 },
	{ WARP_SIZE, WARP_SIZE, 1 },
	{ BLOCK_THREAD_LIMIT, 1, 1 },
	{ 1, WARP_SIZE, 1 },
};
static const uint32_t dynamic_shared_sizes[] = { 0, 16 };

static const char *start(void)
{
	struct context *context;
	struct error error;

	compile_require_cache();
	if (context_get(0, &context) != cudaSuccess)
		return NULL;
	if (cache_make_folder(&error))
		return context->device->name;
	log_problem("%s", error.text);
	return NULL;
}

static struct module *open_module(const char *path, const char *text, size_t size)
{
	struct module *module = module_create(NULL);
	struct error error;

	if (!module) {
		log_problem("%s: out of memory", path);
		return NULL;
	}
	module->image.path = path;
	module->image.ptx = ptx_module_open(path, text, size, &error);
	if (!module->image.ptx) {
		log_problem("%s", error.text);
		module_unload(module);
		return NULL;
	}
	module->image.layout = ptx_module_layout(module->image.ptx);
	return module;
}

static struct launch_shape fit_shape(const struct kernel *kernel, const uint32_t *block,
				     uint32_t dynamic_shared_bytes)
{
	const uint32_t *required = kernel->signature->required_block;
	struct launch_shape shape = { .grid = { 1, 1, 1 },
				      .dynamic_shared_bytes = dynamic_shared_bytes };

	for (size_t axis = 0; axis < ARRAY_SIZE(shape.block); axis++)
		shape.block[axis] = required[0] ? MAX(required[axis], 1) : block[axis];
	if (!required[0] && block[0] * block[1] > kernel_thread_limit(kernel)) {
		shape.block[0] = kernel_thread_limit(kernel);
		shape.block[1] = 1;
	}
	return shape;
}

static cudaError_t build_for_all_shapes(struct kernel *kernel, struct context *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(dynamic_shared_sizes); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(blocks); j++) {
			struct launch_shape shape =
				fit_shape(kernel, blocks[j], dynamic_shared_sizes[i]);
			struct program *program;

			TRY(kernel_choose_program(kernel, context, &shape, 0, &program));
		}
	}
	return cudaSuccess;
}

/* Devices of one model share their entries. */
static bool is_first_of_its_model(const struct device *device)
{
	const struct device *earlier;

	for (int ordinal = 0; ordinal < device->ordinal; ordinal++)
		if (device_get(ordinal, &earlier) == cudaSuccess &&
		    earlier->platform == device->platform &&
		    strcmp(earlier->name, device->name) == 0)
			return false;
	return true;
}

static cudaError_t build_for_all_devices(struct kernel *kernel)
{
	const struct device *device;
	struct context *context;

	for (int ordinal = 0; device_get(ordinal, &device) == cudaSuccess; ordinal++) {
		if (!is_first_of_its_model(device))
			continue;
		TRY(context_get(ordinal, &context));
		TRY(build_for_all_shapes(kernel, context));
	}
	return cudaSuccess;
}

static enum precompile_outcome compile(struct module *module, uint32_t index)
{
	const struct kernel_signature *signature = &module->image.layout->kernels[index];
	struct kernel *kernel;
	cudaError_t status;

	if (!kernel_register(module, signature->name, signature) ||
	    kernel_find(signature, &kernel) != cudaSuccess) {
		log_problem("cannot build kernel %s: out of memory", signature->name);
		return PRECOMPILE_FAILED;
	}
	/* To say why a kernel does not translate is the job of a patch, or of --check. */
	kernel->refusal_reported = true;
	status = build_for_all_devices(kernel);
	if (status == cudaErrorNoKernelImageForDevice)
		return PRECOMPILE_UNSUPPORTED;
	return status == cudaSuccess ? PRECOMPILE_DONE : PRECOMPILE_FAILED;
}

EXPORT(const struct precompiler *, coclPrecompiler, (const char *version))
{
	static const struct precompiler precompiler = { start, open_module, compile,
							module_unload };

	return strcmp(version, PACKAGE_VERSION) == 0 ? &precompiler : NULL;
}
