#include "runtime/driver/link-input.h"

#include <string.h>

#include "lib/ar.h"
#include "lib/list.h"
#include "libfatbin/container-ptx.h"
#include "libfatbin/sections.h"
#include "runtime/driver/call.h"
#include "translate/link.h"
#include "translate/ptx/merge.h"

/* The one member of libcudadevrt.a. The translator has its own forms of those functions. */
static const char device_runtime[] = "cuda_device_runtime.o";

bool image_starts_with(const void *image, size_t size, uint32_t magic)
{
	return size >= sizeof magic && strncmp(image, (const char *)&magic, sizeof magic) == 0;
}

static cudaError_t refuse(cudaError_t status, struct error *error, const char *cause)
{
	error_set(error, NULL, 0, "%s", cause);
	return status;
}

static bool has_lto(const struct fatbin_container *container)
{
	struct fatbin_entry entry;
	uint64_t offset = 0;

	while (fatbin_next_entry(container, &offset, &entry) == FATBIN_OK)
		if (entry.kind == FATBIN_LTO_IR)
			return true;
	return false;
}

/* Set *OFFSET past it. */
static cudaError_t add_container(struct link_inputs *inputs, const void *data, uint64_t size,
				 uint64_t *offset, struct error *error)
{
	struct fatbin_container container;
	enum fatbin_status status = fatbin_next_container(data, size, offset, &container);

	if (status == FATBIN_END)
		*offset = size;
	else if (status == FATBIN_OK && inputs->take_lto && has_lto(&container))
		inputs->take_lto(inputs->context, &container);
	else if (status == FATBIN_OK &&
		 (status = container_add_ptx(&container, &inputs->texts)) == FATBIN_END)
		return refuse(cudaErrorNoKernelImageForDevice, error,
			      "it holds a fatbinary that has no PTX");
	if (status == FATBIN_OK || status == FATBIN_END)
		return cudaSuccess;
	return refuse(DRIVER_INVALID_IMAGE, error, fatbin_status_text(status));
}

/* Only code that was compiled with -rdc=true takes part in a link. */
static cudaError_t add_object(struct link_inputs *inputs, const struct sections *object,
			      struct error *error)
{
	uint32_t index = sections_find(object, "__nv_relfatbin");
	struct reader section = sections_contents(object, index);

	if (object->header.e_type != ET_REL)
		return refuse(cudaErrorNoKernelImageForDevice, error,
			      "it is a program or a shared library, which gives no PTX to a link");
	if (index && section.failed)
		return refuse(DRIVER_INVALID_IMAGE, error, "it is a damaged ELF file");
	for (uint64_t offset = 0; index && offset < section.size;)
		TRY(add_container(inputs, section.data, section.size, &offset, error));
	return cudaSuccess;
}

static cudaError_t add_elf(struct link_inputs *inputs, const void *image, size_t size,
			   struct error *error)
{
	struct sections sections;
	struct reader texts;

	if (sections_open(&sections, image, size) && sections.header.e_machine != EM_CUDA)
		return add_object(inputs, &sections, error);
	if (!cubin_carried_ptx(image, size, &texts))
		return refuse(
			cudaErrorNoKernelImageForDevice, error,
			"it is a cubin, which has no PTX, only machine code for NVIDIA's GPUs. If it "
			"comes from the program's cache of kernels, empty that and use cocl-run");
	buffer_add(&inputs->texts, texts.data, texts.size);
	return cudaSuccess;
}

static cudaError_t add_archive(struct link_inputs *inputs, struct ar_walk *walk,
			       struct error *error)
{
	struct ar_item member;

	if (walk->is_thin)
		return refuse(DRIVER_INVALID_IMAGE, error, "it is a thin archive");
	while (ar_next(walk, &member)) {
		bool is_device_runtime = member.name_size == strlen(device_runtime) &&
					 memcmp(member.name, device_runtime, member.name_size) == 0;

		if (!is_device_runtime && member.contents.size >= SELFMAG &&
		    memcmp(member.contents.data, ELFMAG, SELFMAG) == 0)
			TRY(add_elf(inputs, member.contents.data, member.contents.size, error));
	}
	return walk->problem ? refuse(DRIVER_INVALID_IMAGE, error, walk->problem) : cudaSuccess;
}

static cudaError_t add(struct link_inputs *inputs, const char *image, size_t size,
		       struct error *error)
{
	struct ar_walk walk;

	if (image_starts_with(image, size, FATBIN_CONTAINER_MAGIC))
		return add_container(inputs, image, size, &(uint64_t){ 0 }, error);
	if (size >= SELFMAG && strncmp(image, ELFMAG, SELFMAG) == 0)
		return add_elf(inputs, image, size, error);
	if (size != SIZE_MAX && ar_start(&walk, (const uint8_t *)image, size))
		return add_archive(inputs, &walk, error);
	size = size == SIZE_MAX ? strlen(image) : strnlen(image, size);
	if (!memmem(image, size, ".version", strlen(".version")))
		return refuse(DRIVER_INVALID_IMAGE, error, "it is neither PTX nor a fatbinary");
	texts_add(&inputs->texts, image, size);
	return cudaSuccess;
}

cudaError_t link_inputs_add(struct link_inputs *inputs, const void *image, size_t size,
			    struct error *error)
{
	size_t size_before = inputs->texts.size;
	cudaError_t status = image ? add(inputs, image, size, error)
				   : refuse(cudaErrorInvalidValue, error, "its address is null");

	if (inputs->texts.failed)
		return refuse(cudaErrorMemoryAllocation, error, "out of memory");
	if (status != cudaSuccess)
		buffer_truncate(&inputs->texts, size_before);
	return status;
}

cudaError_t link_inputs_join(const struct link_inputs *inputs, const char *name, char **text,
			     size_t *size, struct error *error)
{
	struct reader texts = reader_over(inputs->texts.data, inputs->texts.size);
	LIST(struct fatbin_entry) parts = { 0 };
	cudaError_t status = cudaSuccess;

	for (const char *part; (part = texts_next(&texts));)
		LIST_ADD(NULL, &parts, entry_of_text(part));
	if (parts.failed)
		status = refuse(cudaErrorMemoryAllocation, error, "cannot link: out of memory");
	else if (!parts.count)
		status = refuse(DRIVER_INVALID_IMAGE, error, "no input has device code");
	else if (module_source_read(&(struct module_source){ parts.items, parts.count }, name, text,
				    size, error) != SOURCE_READ)
		status = DRIVER_INVALID_PTX;
	LIST_RELEASE(&parts);
	return status;
}

cudaError_t link_inputs_merge(const struct link_inputs *inputs, const char *name,
			      struct buffer *output, struct error *error)
{
	struct reader texts = reader_over(inputs->texts.data, inputs->texts.size);
	LIST(struct ptx_text) parts = { 0 };
	cudaError_t status = cudaSuccess;

	for (const char *part; (part = texts_next(&texts));)
		LIST_ADD(NULL, &parts, (struct ptx_text){ (char *)part, strlen(part) });
	if (!parts.failed && !ptx_merge(parts.items, parts.count, name, output, error))
		status = DRIVER_INVALID_PTX;
	if (parts.failed || output->failed)
		status = refuse(cudaErrorMemoryAllocation, error, "cannot link: out of memory");
	if (status != cudaSuccess)
		buffer_release(output);
	LIST_RELEASE(&parts);
	return status;
}
