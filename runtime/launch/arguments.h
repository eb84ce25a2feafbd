/* From a launch's arguments to the kernel's parameters: as many bytes as its signature says. */
#ifndef COCL_RUNTIME_LAUNCH_ARGUMENTS_H
#define COCL_RUNTIME_LAUNCH_ARGUMENTS_H

#include "api/cuda-types.h"
#include "translate/module.h"

/* ARGUMENTS point to one value each. */
cudaError_t arguments_pack(const struct kernel_signature *signature, void *const *arguments,
			   uint8_t *parameters);

/* EXTRA is CUDA's list of keys and values, which names bytes that are packed already. */
cudaError_t arguments_find_packed(void *const *extra, void **packed, const size_t **size);
cudaError_t arguments_copy_packed(const struct kernel_signature *signature, void *const *extra,
				  uint8_t *parameters);

#endif
