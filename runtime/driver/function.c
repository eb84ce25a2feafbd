/* What a CUfunction is. Its settings are the same on every device. */
#include "runtime/driver/call.h"
#include "runtime/module/kernel.h"
#include "runtime/submit/lifetime.h"

enum {
	FUNCTION_ATTRIBUTE_COUNT = 16, /* the last six are about clusters, and zero */
	ATTRIBUTE_MULTIPROCESSORS = 16,
};

static cudaError_t get_attribute(int *value, unsigned int attribute, const void *function)
{
	struct cudaFuncAttributes all;

	TRY(cudaFuncGetAttributes(&all, function));

	const int values[FUNCTION_ATTRIBUTE_COUNT] = {
		all.maxThreadsPerBlock,	    all.sharedSizeBytes, all.constSizeBytes,
		all.localSizeBytes,	    all.numRegs,	 all.ptxVersion,
		all.binaryVersion,	    all.cacheModeCA,	 all.maxDynamicSharedSizeBytes,
		all.preferredShmemCarveout,
	};

	return attribute < ARRAY_SIZE(values) ? STORE(value, values[attribute])
					      : cudaErrorInvalidValue;
}

/* Functions that describe a kernel take a null one for a bad value rather than a bad handle. */
static cudaError_t find_described(const void *function, struct kernel **kernel)
{
	return function ? kernel_find(function, kernel) : cudaErrorInvalidValue;
}

static cudaError_t get_name(const char **name, const void *function)
{
	struct kernel *kernel;

	TRY(find_described(function, &kernel));
	return STORE(name, kernel->name);
}

static cudaError_t get_module(struct module **module, const void *function)
{
	struct kernel *kernel;

	TRY(kernel_find(function, &kernel));
	return STORE(module, kernel->module);
}

static cudaError_t get_parameter(const void *function, size_t index, size_t *offset, size_t *size)
{
	const struct kernel_signature *signature;
	struct kernel *kernel;

	TRY(find_described(function, &kernel));
	signature = kernel->signature;
	if (index >= signature->parameter_count)
		return cudaErrorInvalidValue;
	if (size)
		*size = signature->parameters[index].size;
	return STORE(offset, signature->parameters[index].offset);
}

static cudaError_t get_function(const void **function, const void *stub)
{
	struct kernel *kernel;

	TRY(kernel_find(stub, &kernel));
	return STORE(function, stub);
}

/* The largest block that lets a multiprocessor hold the most threads. */
static cudaError_t suggest_block(int *grid_size, int *block_size, const void *function,
				 size_t (*shared_bytes_for)(int threads), size_t shared_bytes,
				 int limit)
{
	int best_threads = 0;
	int best_blocks = 0;
	int multiprocessors;

	if (limit < 0)
		return cudaErrorInvalidValue;
	TRY(cudaDeviceGetAttribute(&multiprocessors, ATTRIBUTE_MULTIPROCESSORS,
				   context_current_ordinal()));
	for (int threads = limit ? MIN(limit, BLOCK_THREAD_LIMIT) : BLOCK_THREAD_LIMIT; threads > 0;
	     threads = (threads - 1) / WARP_SIZE * WARP_SIZE) {
		int blocks;

		TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
			&blocks, function, threads,
			shared_bytes_for ? shared_bytes_for(threads) : shared_bytes));
		if (blocks * threads > best_blocks * best_threads) {
			best_blocks = blocks;
			best_threads = threads;
		}
	}
	TRY(STORE(grid_size, best_blocks * multiprocessors));
	return STORE(block_size, best_threads);
}

#define ON_DEVICE(ordinal, result) (device_check(ordinal) ? cudaErrorInvalidDevice : (result))

DRIVER_FUNCTION(cuFuncGetAttribute, NEEDS_INIT,
		(int *value, unsigned int attribute, const void *function),
		get_attribute(value, attribute, function))

DRIVER_FUNCTION(cuKernelGetAttribute, NEEDS_INIT,
		(int *value, unsigned int attribute, const void *kernel, int ordinal),
		ON_DEVICE(ordinal, get_attribute(value, attribute, kernel)))

DRIVER_FUNCTION(cuFuncGetName, NEEDS_INIT, (const char **name, const void *function),
		get_name(name, function))

DRIVER_FUNCTION(cuKernelGetName, NEEDS_INIT, (const char **name, const void *kernel),
		get_name(name, kernel))

DRIVER_FUNCTION(cuFuncGetModule, NEEDS_INIT, (struct module * *module, const void *function),
		function ? get_module(module, function) : cudaErrorInvalidValue)

DRIVER_FUNCTION(cuKernelGetLibrary, NEEDS_INIT, (struct module * *module, const void *kernel),
		get_module(module, kernel))

DRIVER_FUNCTION(cuFuncGetParamInfo, NEEDS_INIT,
		(const void *function, size_t index, size_t *offset, size_t *size),
		get_parameter(function, index, offset, size))

DRIVER_FUNCTION(cuKernelGetParamInfo, NEEDS_CONTEXT,
		(const void *kernel, size_t index, size_t *offset, size_t *size),
		get_parameter(kernel, index, offset, size))

DRIVER_FUNCTION(cuKernelGetFunction, NEEDS_CONTEXT, (const void **function, const void *kernel),
		get_function(function, kernel))

DRIVER_FUNCTION(cuKernelSetAttribute, NEEDS_INIT,
		(int attribute, int value, const void *kernel, int ordinal),
		ON_DEVICE(ordinal, cudaFuncSetAttribute(kernel, attribute, value)))

DRIVER_FUNCTION(cuKernelSetCacheConfig, NEEDS_INIT,
		(const void *kernel, int preference, int ordinal),
		ON_DEVICE(ordinal, cudaFuncSetCacheConfig(kernel, preference)))

DRIVER_FUNCTION(cuOccupancyMaxPotentialBlockSize, NEEDS_CONTEXT,
		(int *grid_size, int *block_size, const void *function,
		 size_t (*shared_bytes_for)(int), size_t shared_bytes, int limit),
		suggest_block(grid_size, block_size, function, shared_bytes_for, shared_bytes,
			      limit))

DRIVER_FUNCTION(cuOccupancyMaxPotentialBlockSizeWithFlags, NEEDS_CONTEXT,
		(int *grid_size, int *block_size, const void *function,
		 size_t (*shared_bytes_for)(int), size_t shared_bytes, int limit,
		 unsigned int flags),
		flags > 1 ? cudaErrorInvalidValue
			  : suggest_block(grid_size, block_size, function, shared_bytes_for,
					  shared_bytes, limit))
