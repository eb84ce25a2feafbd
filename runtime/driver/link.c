/* The linker. It joins PTX, and what it gives as a cubin is that text, which any driver loads. */
#include <stdlib.h>

#include "lib/file.h"
#include "runtime/base/handle.h"
#include "runtime/base/log.h"
#include "runtime/driver/call.h"
#include "runtime/driver/link-input.h"
#include "runtime/driver/module.h"

enum {
	INPUT_KIND_COUNT = 6
};

struct link {
	struct handle handle;
	struct jit_options options; /* the program keeps their arrays */
	struct link_inputs inputs;
	struct buffer output;
};

static cudaError_t create(struct jit_options options, struct link **result)
{
	struct link *link;

	if (!result || !jit_options_are_whole(&options))
		return cudaErrorInvalidValue;
	link = calloc(1, sizeof *link);
	if (!link || !handle_add(HANDLE_LINK, &link->handle, link)) {
		free(link);
		return cudaErrorMemoryAllocation;
	}
	link->options = options;
	*result = link;
	return cudaSuccess;
}

static cudaError_t check(const struct link *link)
{
	return handle_find(HANDLE_LINK, link) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t report(const struct link *link, cudaError_t status, const struct error *error)
{
	if (status != cudaSuccess)
		log_problem("%s", error->text);
	jit_options_report(&link->options, status != cudaSuccess ? error->text : "");
	return status;
}

static cudaError_t add_image(struct link *link, const char *path, const void *image, size_t size,
			     struct error *error)
{
	cudaError_t status = link_inputs_add(&link->inputs, image, size, error);

	if (status != cudaSuccess)
		error_set(error, path, 0, "cannot link an input: %s", error->text);
	return status;
}

static cudaError_t add_file(struct link *link, const char *path, struct error *error)
{
	struct mapped_file file;

	if (!file_map(&file, path, error))
		return DRIVER_FILE_NOT_FOUND;

	cudaError_t status = add_image(link, path, file.data, file.size, error);

	file_unmap(&file);
	return status;
}

/* Add the file PATH or, if that is null, IMAGE. Its bytes say what kind it is. */
static cudaError_t add(struct link *link, unsigned int kind, const char *path, const void *image,
		       size_t size, struct jit_options options)
{
	struct error error;
	cudaError_t status;

	TRY(check(link));
	if (kind >= INPUT_KIND_COUNT || (!path && !size) || !jit_options_are_whole(&options))
		return cudaErrorInvalidValue;
	status = path ? add_file(link, path, &error) : add_image(link, NULL, image, size, &error);
	return report(link, status, &error);
}

static cudaError_t complete(struct link *link, void **image, size_t *image_size)
{
	struct error error;
	cudaError_t status;

	TRY(check(link));
	if (!link->inputs.texts.size || link->output.size || !image)
		return cudaErrorInvalidValue;
	status = link_inputs_merge(&link->inputs, "cuLinkComplete", &link->output, &error);
	TRY(report(link, status, &error));
	if (image_size)
		*image_size = link->output.size + 1;
	*image = link->output.data;
	return cudaSuccess;
}

static cudaError_t destroy(struct link *link)
{
	TRY(check(link));
	handle_remove(HANDLE_LINK, &link->handle);
	buffer_release(&link->inputs.texts);
	buffer_release(&link->output);
	free(link);
	return cudaSuccess;
}

DRIVER_REVISIONS(cuLinkCreate, NEEDS_CONTEXT,
		 (unsigned int count, const int *names, void **values, struct link **link),
		 create(((struct jit_options){ count, names, values }), link))

DRIVER_REVISIONS(cuLinkAddData, NEEDS_INIT,
		 (struct link * link, unsigned int kind, const void *image, size_t size,
		  const char *name UNUSED, unsigned int count, const int *names, void **values),
		 add(link, kind, NULL, image, size, ((struct jit_options){ count, names, values })))

DRIVER_REVISIONS(cuLinkAddFile, NEEDS_INIT,
		 (struct link * link, unsigned int kind, const char *path, unsigned int count,
		  const int *names, void **values),
		 add(link, kind, path, NULL, 0, ((struct jit_options){ count, names, values })))

DRIVER_FUNCTION(cuLinkComplete, NEEDS_INIT, (struct link * link, void **image, size_t *size),
		complete(link, image, size))

DRIVER_FUNCTION(cuLinkDestroy, NEEDS_INIT, (struct link * link), destroy(link))
