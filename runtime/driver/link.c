/* The linker. It joins PTX, and what it gives as a cubin is a container, which we can load. */
#include <errno.h>
#include <stdlib.h>

#include "lib/list.h"
#include "runtime/base/handle.h"
#include "runtime/base/log.h"
#include "runtime/driver/call.h"
#include "runtime/driver/container.h"
#include "runtime/driver/module.h"
#include "translate/link.h"

enum {
	INPUT_KIND_COUNT = 6
};

struct link {
	struct handle handle;
	struct jit_options options;	 /* the program keeps their arrays */
	LIST(void *) inputs;		 /* containers */
	LIST(struct fatbin_entry) parts; /* the PTX of each */
	void *output;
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

/* The link takes the container. */
static cudaError_t add_container(struct link *link, void *input, size_t size, struct error *error)
{
	struct fatbin_entry part;

	if (!LIST_ADD(NULL, &link->inputs, input)) {
		free(input);
	} else if (fatbin_best_ptx(&(struct fatbin_container){ input, size }, &part) == FATBIN_OK) {
		LIST_ADD(NULL, &link->parts, part);
	} else {
		error_set(error, NULL, 0, "cannot link a fatbinary that has no PTX");
		return cudaErrorNoKernelImageForDevice;
	}
	error_set(error, NULL, ENOMEM, "cannot link");
	return link->inputs.failed || link->parts.failed ? cudaErrorMemoryAllocation : cudaSuccess;
}

/* Add the file PATH or, if that is null, IMAGE. Its bytes say what kind it is. */
static cudaError_t add(struct link *link, unsigned int kind, const char *path, const void *image,
		       size_t size, struct jit_options options)
{
	struct error error;
	cudaError_t status;
	void *input;

	TRY(check(link));
	if (kind >= INPUT_KIND_COUNT || (!path && !size) || !jit_options_are_whole(&options))
		return cudaErrorInvalidValue;
	status = path ? container_from_file(path, &input, &size, &error)
		      : container_from_image(image, size, &input, &size, &error);
	if (status == cudaSuccess)
		status = add_container(link, input, size, &error);
	return report(link, status, &error);
}

static cudaError_t join(struct link *link, size_t *size, struct error *error)
{
	const struct module_source source = { link->parts.items, link->parts.count };
	cudaError_t status;
	char *text;

	if (module_source_read(&source, "cuLinkComplete", &text, size, error) != SOURCE_READ)
		return DRIVER_INVALID_PTX;
	status = container_from_image(text, *size, &link->output, size, error);
	free(text);
	return status;
}

static cudaError_t complete(struct link *link, void **image, size_t *image_size)
{
	struct error error;
	size_t size;

	TRY(check(link));
	if (!link->parts.count || link->output || !image)
		return cudaErrorInvalidValue;
	TRY(report(link, join(link, &size, &error), &error));
	if (image_size)
		*image_size = size;
	*image = link->output;
	return cudaSuccess;
}

static cudaError_t destroy(struct link *link)
{
	TRY(check(link));
	handle_remove(HANDLE_LINK, &link->handle);
	FOR_EACH (input, &link->inputs)
		free(input);
	LIST_RELEASE(&link->inputs);
	LIST_RELEASE(&link->parts);
	free(link->output);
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
