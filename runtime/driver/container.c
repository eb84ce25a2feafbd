/* From whatever a program gives as a module to a fatbinary container of our own. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"
#include "libfatbin/fatbin.h"
#include "runtime/driver/call.h"
#include "runtime/driver/container.h"
#include "runtime/driver/module.h"

enum {
	PTX_ARCHITECTURE = 80 /* only a label: the translator reads .target */
};

struct wrapper {
	uint32_t magic;
	uint32_t version;
	const void *container;
};

static cudaError_t refuse(cudaError_t status, struct error *error, const char *cause)
{
	error_set(error, NULL, 0, "cannot load a module: %s", cause);
	return status;
}

/* Text may end at once, so read no further than the first difference. */
static bool starts_with(const void *image, size_t size, uint32_t magic)
{
	return size >= sizeof magic && strncmp(image, (const char *)&magic, sizeof magic) == 0;
}

static cudaError_t copy_container(const void *image, size_t size, void **copy, size_t *copy_size,
				  struct error *error)
{
	struct fatbin_container container;
	uint64_t offset = 0;
	enum fatbin_status status = fatbin_next_container(image, size, &offset, &container);

	if (status != FATBIN_OK)
		return refuse(DRIVER_INVALID_IMAGE, error, fatbin_status_text(status));
	*copy_size = container.size;
	*copy = malloc(container.size);
	if (!*copy)
		return refuse(cudaErrorMemoryAllocation, error, "out of memory");
	memcpy(*copy, container.data, container.size);
	return cudaSuccess;
}

cudaError_t container_from_image(const void *image, size_t size, void **container,
				 size_t *container_size, struct error *error)
{
	struct fatbin_ptx ptx = { .text = image, .architecture = PTX_ARCHITECTURE };
	enum fatbin_status status;

	if (!image)
		return refuse(cudaErrorInvalidValue, error, "its address is null");
	if (size == SIZE_MAX && starts_with(image, size, FATBIN_WRAPPER_MAGIC))
		image = ((const struct wrapper *)image)->container;
	if (starts_with(image, size, FATBIN_CONTAINER_MAGIC))
		return copy_container(image, size, container, container_size, error);
	if (size >= SELFMAG && strncmp(image, ELFMAG, SELFMAG) == 0)
		return refuse(
			cudaErrorNoKernelImageForDevice, error,
			"it is a cubin, which has no PTX, only machine code for NVIDIA's GPUs");
	ptx.size = size == SIZE_MAX ? strlen(image) : strnlen(image, size);
	if (!memmem(image, ptx.size, ".version", strlen(".version")))
		return refuse(DRIVER_INVALID_IMAGE, error, "it is neither PTX nor a fatbinary");
	status = fatbin_pack(&ptx, 1, container, container_size);
	if (status != FATBIN_OK)
		return refuse(cudaErrorMemoryAllocation, error, fatbin_status_text(status));
	return cudaSuccess;
}

cudaError_t container_from_file(const char *path, void **container, size_t *container_size,
				struct error *error)
{
	struct mapped_file file;
	cudaError_t status;

	if (!path)
		return refuse(cudaErrorInvalidValue, error, "its path is null");
	if (!file_map(&file, path, error))
		return DRIVER_FILE_NOT_FOUND;
	status = container_from_image(file.data, file.size, container, container_size, error);
	if (status != cudaSuccess)
		error_set(error, path, 0, "%s", error->text);
	file_unmap(&file);
	return status;
}
