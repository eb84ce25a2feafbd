/* Launching a CUfunction, in the present way and in that of CUDA 3. */
#include <stdlib.h>
#include <string.h>

#include "runtime/driver/call.h"
#include "runtime/driver/launch.h"
#include "runtime/launch/arguments.h"
#include "runtime/module/kernel.h"

enum {
	OLD_PARAMETER_LIMIT = 4096,
};

/* CUlaunchConfig. */
struct driver_configuration {
	struct dim3 grid;
	struct dim3 block;
	unsigned int shared_bytes;
	cudaStream_t stream;
	const struct cudaLaunchAttribute *attributes;
	unsigned int attribute_count;
};

/* What the old calls have stored for one function. */
struct settings {
	struct handle handle;
	struct dim3 block;
	unsigned int shared_bytes;
	size_t parameter_bytes;
	uint8_t parameters[OLD_PARAMETER_LIMIT];
};

static cudaError_t launch_with_buffer(const struct cudaLaunchConfig *configuration,
				      const void *function,
				      const struct kernel_signature *signature, uint8_t *buffer,
				      size_t size)
{
	void *arguments[signature->parameter_count + 1];

	for (uint32_t i = 0; i < signature->parameter_count; i++) {
		const struct kernel_parameter *parameter = &signature->parameters[i];

		if (!buffer || parameter->offset + parameter->size > size)
			return cudaErrorInvalidValue;
		arguments[i] = buffer + parameter->offset;
	}
	return cudaLaunchKernelExC(configuration, function, arguments);
}

static cudaError_t launch_with_extra(const struct cudaLaunchConfig *configuration,
				     const void *function, void **extra)
{
	const size_t *size;
	struct kernel *kernel;
	void *buffer;

	TRY(arguments_find_packed(extra, &buffer, &size));
	TRY(kernel_find(function, &kernel));
	return launch_with_buffer(configuration, function, kernel->signature, buffer,
				  size ? *size : 0);
}

static cudaError_t launch(const struct driver_configuration *given, const void *function,
			  void **arguments, void **extra, cudaStream_t default_stream)
{
	struct cudaLaunchConfig configuration;

	if (!given || (arguments && extra))
		return cudaErrorInvalidValue;
	configuration = (struct cudaLaunchConfig){ given->grid,		given->block,
						   given->shared_bytes, OR_DEFAULT(given->stream),
						   given->attributes,	given->attribute_count };
	return extra ? launch_with_extra(&configuration, function, extra)
		     : cudaLaunchKernelExC(&configuration, function, arguments);
}

void launch_forget_settings(const void *function)
{
	struct settings *settings = handle_find(HANDLE_LAUNCH_SETTINGS, function);

	if (settings)
		handle_remove(HANDLE_LAUNCH_SETTINGS, &settings->handle);
	free(settings);
}

static cudaError_t find_settings(const void *function, struct settings **settings)
{
	struct kernel *kernel;

	TRY(kernel_find(function, &kernel));
	*settings = handle_find(HANDLE_LAUNCH_SETTINGS, function);
	if (*settings)
		return cudaSuccess;
	*settings = calloc(1, sizeof **settings);
	if (*settings && handle_add(HANDLE_LAUNCH_SETTINGS, &(*settings)->handle, function))
		return cudaSuccess;
	free(*settings);
	return cudaErrorMemoryAllocation;
}

static cudaError_t set_block(const void *function, uint32_t x, uint32_t y, uint32_t z)
{
	struct settings *settings;

	TRY(find_settings(function, &settings));
	if (x > BLOCK_THREAD_LIMIT || y > BLOCK_THREAD_LIMIT || z > BLOCK_DEPTH_LIMIT)
		return cudaErrorInvalidValue;
	settings->block = (struct dim3){ x, y, z };
	return cudaSuccess;
}

static cudaError_t set_shared_bytes(const void *function, unsigned int bytes)
{
	struct settings *settings;

	TRY(find_settings(function, &settings));
	if (bytes > SHARED_OPT_IN_LIMIT)
		return cudaErrorInvalidValue;
	settings->shared_bytes = bytes;
	return cudaSuccess;
}

static cudaError_t set_parameter_bytes(const void *function, unsigned int bytes)
{
	struct settings *settings;

	TRY(find_settings(function, &settings));
	if (bytes > OLD_PARAMETER_LIMIT)
		return cudaErrorInvalidValue;
	settings->parameter_bytes = bytes;
	return cudaSuccess;
}

static cudaError_t set_parameter(const void *function, unsigned int offset, const void *value,
				 unsigned int size)
{
	struct settings *settings;

	TRY(find_settings(function, &settings));
	if (!value || offset > OLD_PARAMETER_LIMIT || size > OLD_PARAMETER_LIMIT - offset)
		return cudaErrorInvalidValue;
	memcpy(settings->parameters + offset, value, size);
	return cudaSuccess;
}

static cudaError_t launch_grid(const void *function, uint32_t width, uint32_t height,
			       cudaStream_t stream)
{
	struct cudaLaunchConfig configuration = { .gridDim = { width, height, 1 },
						  .stream = stream };
	struct settings *settings;
	struct kernel *kernel;

	TRY(kernel_find(function, &kernel));
	TRY(find_settings(function, &settings));
	configuration.blockDim = settings->block;
	configuration.dynamicSmemBytes = settings->shared_bytes;
	return launch_with_buffer(&configuration, function, kernel->signature, settings->parameters,
				  settings->parameter_bytes);
}

#define SHAPE                                                                                  \
	uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, \
		uint32_t block_z
#define GRID ((struct dim3){ grid_x, grid_y, grid_z })
#define BLOCK ((struct dim3){ block_x, block_y, block_z })

DRIVER_TWINS(cuLaunchKernel, _ptsz,
	     (const void *function, SHAPE, unsigned int shared_bytes, cudaStream_t stream,
	      void **arguments, void **extra),
	     launch((&(struct driver_configuration){ GRID, BLOCK, shared_bytes, stream, NULL, 0 }),
		    function, arguments, extra, default_stream))

DRIVER_TWINS(cuLaunchKernelEx, _ptsz,
	     (const struct driver_configuration *configuration, const void *function,
	      void **arguments, void **extra),
	     launch(configuration, function, arguments, extra, default_stream))

DRIVER_TWINS(cuLaunchCooperativeKernel, _ptsz,
	     (const void *function, SHAPE, unsigned int shared_bytes, cudaStream_t stream,
	      void **arguments),
	     cudaLaunchCooperativeKernel(function, GRID, BLOCK, arguments, shared_bytes,
					 OR_DEFAULT(stream)))

DRIVER_FUNCTION(cuFuncSetBlockShape, NEEDS_CONTEXT,
		(const void *function, uint32_t x, uint32_t y, uint32_t z),
		set_block(function, x, y, z))

DRIVER_FUNCTION(cuFuncSetSharedSize, NEEDS_CONTEXT, (const void *function, unsigned int bytes),
		set_shared_bytes(function, bytes))

DRIVER_FUNCTION(cuParamSetSize, NEEDS_CONTEXT, (const void *function, unsigned int bytes),
		set_parameter_bytes(function, bytes))

DRIVER_FUNCTION(cuParamSeti, NEEDS_CONTEXT,
		(const void *function, unsigned int offset, uint32_t value),
		set_parameter(function, offset, &value, sizeof value))

DRIVER_FUNCTION(cuParamSetf, NEEDS_CONTEXT,
		(const void *function, unsigned int offset, float value),
		set_parameter(function, offset, &value, sizeof value))

DRIVER_FUNCTION(cuParamSetv, NEEDS_CONTEXT,
		(const void *function, unsigned int offset, const void *value, unsigned int size),
		set_parameter(function, offset, value, size))

DRIVER_FUNCTION(cuLaunch, NEEDS_CONTEXT, (const void *function), launch_grid(function, 1, 1, NULL))

DRIVER_FUNCTION(cuLaunchGrid, NEEDS_CONTEXT,
		(const void *function, uint32_t width, uint32_t height),
		launch_grid(function, width, height, NULL))

DRIVER_FUNCTION(cuLaunchGridAsync, NEEDS_CONTEXT,
		(const void *function, uint32_t width, uint32_t height, cudaStream_t stream),
		launch_grid(function, width, height, stream))
