/*
 * The three launch conventions. A program with a static cudart may keep its own push and pop of the
 * call configuration, so nothing but cudaLaunch relies on ours having been called.
 */
#include <string.h>

#include "runtime/base/status.h"
#include "runtime/cudart/export.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/dispatch.h"
#include "runtime/launch/occupancy.h"
#include "runtime/submit/lifetime.h"
#include "runtime/submit/submit.h"

enum {
	/* An argument of a launch may call a function that launches. */
	CONFIGURATION_DEPTH = 32,
	LEGACY_PARAMETER_LIMIT = 4096,
};

static _Thread_local struct launch_configuration configurations[CONFIGURATION_DEPTH];
static _Thread_local size_t configuration_count;

/* A stub sets up all of its arguments and then launches, so these never nest. */
static _Thread_local uint8_t legacy_parameters[LEGACY_PARAMETER_LIMIT];

static struct launch_configuration configure(struct dim3 grid, struct dim3 block,
					     size_t shared_bytes, cudaStream_t stream)
{
	return (struct launch_configuration){ grid, block, shared_bytes, stream };
}

static cudaError_t push_configuration(struct launch_configuration configuration)
{
	if (configuration_count == CONFIGURATION_DEPTH)
		return cudaErrorLaunchMaxDepthExceeded;
	configurations[configuration_count++] = configuration;
	return cudaSuccess;
}

static cudaError_t pop_configuration(struct dim3 *grid, struct dim3 *block, size_t *shared_bytes,
				     cudaStream_t *stream)
{
	const struct launch_configuration *top;

	if (!configuration_count)
		return cudaErrorMissingConfiguration;
	top = &configurations[--configuration_count];
	*grid = top->grid;
	*block = top->block;
	*shared_bytes = top->dynamic_shared_bytes;
	*stream = top->stream;
	return cudaSuccess;
}

static cudaError_t prepare(const void *stub, const struct launch_configuration *configuration,
			   struct stream **stream, struct operation *operation)
{
	struct kernel *kernel;

	TRY(stream_find(configuration->stream, stream));
	if ((*stream)->context->device->ordinal != context_current_ordinal())
		return cudaErrorInvalidResourceHandle;
	TRY(api_kernel_status(stub, kernel_find(stub, &kernel)));
	operation->kind = OPERATION_LAUNCH;
	return api_kernel_status(stub, dispatch_prepare((*stream)->context, kernel, configuration,
							&operation->launch));
}

static cudaError_t pack_and_submit(struct stream *stream, struct operation operation,
				   void *const *arguments)
{
	const struct kernel_signature *signature = operation.launch.program->kernel->signature;
	uint8_t parameters[MAX(signature->parameter_bytes, 1)];

	TRY(arguments_pack(signature, arguments, parameters));
	operation.launch.parameters = parameters;
	return stream_submit(stream, &operation);
}

static cudaError_t launch(const void *stub, struct launch_configuration configuration,
			  void *const *arguments, bool is_cooperative)
{
	struct operation operation;
	struct stream *stream;

	TRY(prepare(stub, &configuration, &stream, &operation));
	if (is_cooperative)
		TRY(occupancy_make_cooperative(stream->context, &operation.launch));
	return pack_and_submit(stream, operation, arguments);
}

static cudaError_t set_up_argument(const void *argument, size_t size, size_t offset)
{
	if (!configuration_count)
		return cudaErrorMissingConfiguration;
	if (!argument || offset > sizeof legacy_parameters ||
	    size > sizeof legacy_parameters - offset) {
		/* The stub now returns without launching. */
		configuration_count--;
		return cudaErrorInvalidValue;
	}
	memcpy(legacy_parameters + offset, argument, size);
	return cudaSuccess;
}

static cudaError_t launch_legacy(const void *stub, cudaStream_t default_stream)
{
	struct launch_configuration configuration;
	struct operation operation;
	struct stream *stream;

	if (!configuration_count)
		return cudaErrorMissingConfiguration;
	configuration = configurations[--configuration_count];
	configuration.stream = OR_DEFAULT(configuration.stream);
	TRY(prepare(stub, &configuration, &stream, &operation));
	if (operation.launch.program->kernel->signature->parameter_bytes > sizeof legacy_parameters)
		return cudaErrorInvalidValue;
	operation.launch.parameters = legacy_parameters;
	return stream_submit(stream, &operation);
}

/* Attributes that only tune are ignored. Those that change what a kernel means are refused. */
static cudaError_t check_attribute(const struct cudaLaunchAttribute *attribute)
{
	const uint32_t *value = attribute->value;

	switch (attribute->id) {
	case cudaLaunchAttributeIgnore:
	case cudaLaunchAttributeCooperative: /* the caller sees to it */
	case cudaLaunchAttributeAccessPolicyWindow:
	case cudaLaunchAttributeSynchronizationPolicy:
	case cudaLaunchAttributeClusterSchedulingPolicyPreference:
	case cudaLaunchAttributeProgrammaticStreamSerialization:
	case cudaLaunchAttributePriority:
	case cudaLaunchAttributeMemSyncDomainMap:
	case cudaLaunchAttributeMemSyncDomain:
	case cudaLaunchAttributePreferredSharedMemoryCarveout:
		return cudaSuccess;
	case cudaLaunchAttributeClusterDimension:
		if (value[0] <= 1 && value[1] <= 1 && value[2] <= 1)
			return cudaSuccess;
		return api_unsupported("a launch in clusters");
	}
	return api_unsupported("an attribute given to cudaLaunchKernelExC");
}

static cudaError_t launch_extended(const struct cudaLaunchConfig *extended, const void *stub,
				   void *const *arguments, cudaStream_t default_stream)
{
	struct launch_configuration configuration;
	bool is_cooperative = false;

	if (!extended || (extended->numAttrs && !extended->attrs))
		return cudaErrorInvalidValue;
	for (unsigned int i = 0; i < extended->numAttrs; i++) {
		TRY(check_attribute(&extended->attrs[i]));
		if (extended->attrs[i].id == cudaLaunchAttributeCooperative)
			is_cooperative = extended->attrs[i].value[0];
	}
	configuration = configure(extended->gridDim, extended->blockDim, extended->dynamicSmemBytes,
				  OR_DEFAULT(extended->stream));
	return launch(stub, configuration, arguments, is_cooperative);
}

/* Functions that take a stub also take a cudaKernel_t, so the stub is the handle. */
static cudaError_t get_kernel(const void **handle, const void *stub)
{
	TRY(STORE(handle, stub));
	return handle_find(HANDLE_KERNEL, stub) ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

API_RENAMED(cudaConfigureCall, __cudaPushCallConfiguration,
	    (struct dim3 grid, struct dim3 block, size_t shared_bytes, cudaStream_t stream),
	    push_configuration(configure(grid, block, shared_bytes, stream)))

API_FUNCTION(cudaSetupArgument, (const void *argument, size_t size, size_t offset),
	     set_up_argument(argument, size, offset))

API_TWINS(cudaLaunch, _ptsz, (const void *stub), launch_legacy(stub, default_stream))

API_FUNCTION(__cudaPopCallConfiguration,
	     (struct dim3 * grid, struct dim3 *block, size_t *shared_bytes, cudaStream_t *stream),
	     pop_configuration(grid, block, shared_bytes, stream))

API_RENAMED_TWINS(cudaLaunchKernel, __cudaLaunchKernel, _ptsz,
		  (const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
		   size_t shared_bytes, cudaStream_t stream),
		  launch(stub, configure(grid, block, shared_bytes, OR_DEFAULT(stream)), arguments,
			 false))

API_TWINS(cudaLaunchCooperativeKernel, _ptsz,
	  (const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
	   size_t shared_bytes, cudaStream_t stream),
	  launch(stub, configure(grid, block, shared_bytes, OR_DEFAULT(stream)), arguments, true))

API_TWINS(cudaLaunchKernelExC, _ptsz,
	  (const struct cudaLaunchConfig *extended, const void *stub, void **arguments),
	  launch_extended(extended, stub, arguments, default_stream))

API_RENAMED(cudaGetKernel, __cudaGetKernel, (const void **handle, const void *stub),
	    get_kernel(handle, stub))
