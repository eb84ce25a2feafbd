#include "runtime/launch/arguments.h"

#include <string.h>

enum {
	KEY_BUFFER_POINTER = 1,
	KEY_BUFFER_SIZE = 2,
};

cudaError_t arguments_pack(const struct kernel_signature *signature, void *const *arguments,
			   uint8_t *parameters)
{
	memset(parameters, 0, signature->parameter_bytes);
	for (uint32_t i = 0; i < signature->parameter_count; i++) {
		const struct kernel_parameter *parameter = &signature->parameters[i];

		if (!arguments || !arguments[i])
			return cudaErrorInvalidValue;
		memcpy(parameters + parameter->offset, arguments[i], parameter->size);
	}
	return cudaSuccess;
}

cudaError_t arguments_find_packed(void *const *extra, void **packed, const size_t **size)
{
	*packed = NULL;
	*size = NULL;
	for (; extra[0]; extra += 2) {
		if ((uintptr_t)extra[0] == KEY_BUFFER_POINTER)
			*packed = extra[1];
		else if ((uintptr_t)extra[0] == KEY_BUFFER_SIZE)
			*size = extra[1];
		else
			return cudaErrorInvalidValue;
	}
	return cudaSuccess;
}

cudaError_t arguments_copy_packed(const struct kernel_signature *signature, void *const *extra,
				  uint8_t *parameters)
{
	const size_t *size;
	void *packed;

	TRY(arguments_find_packed(extra, &packed, &size));
	if (!packed || !size)
		return cudaErrorInvalidValue;
	memset(parameters, 0, signature->parameter_bytes);
	memcpy(parameters, packed, MIN(*size, signature->parameter_bytes));
	return cudaSuccess;
}
