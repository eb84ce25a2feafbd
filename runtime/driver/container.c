/* From whatever a program gives as a module to a fatbinary container of our own. */
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"
#include "runtime/driver/call.h"
#include "runtime/driver/container.h"
#include "runtime/driver/link-input.h"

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

static cudaError_t pack(const struct link_inputs *inputs, void **container, size_t *container_size,
			struct error *error)
{
	struct fatbin_ptx ptx = { .architecture = PTX_ARCHITECTURE };
	char *text;

	TRY(link_inputs_join(inputs, "a linked cubin", &text, &ptx.size, error));
	ptx.text = text;

	enum fatbin_status status = fatbin_pack(&ptx, 1, container, container_size);

	free(text);
	if (status != FATBIN_OK)
		return refuse(cudaErrorMemoryAllocation, error, fatbin_status_text(status));
	return cudaSuccess;
}

cudaError_t container_from_image(const void *image, size_t size, void **container,
				 size_t *container_size, struct error *error)
{
	struct link_inputs inputs = { 0 };

	if (image && size == SIZE_MAX && image_starts_with(image, size, FATBIN_WRAPPER_MAGIC))
		image = ((const struct wrapper *)image)->container;
	if (image && image_starts_with(image, size, FATBIN_CONTAINER_MAGIC))
		return copy_container(image, size, container, container_size, error);

	cudaError_t status = link_inputs_add(&inputs, image, size, error);

	if (status == cudaSuccess)
		status = pack(&inputs, container, container_size, error);
	else
		refuse(status, error, error->text);
	buffer_release(&inputs.texts);
	return status;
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
