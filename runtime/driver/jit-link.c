/*
 * A cubin from nvJitLink carries the PTX of its inputs, which is linked when it is loaded. The PTX
 * for those that are LTO IR comes from a second link of them alone, with -ptx.
 */
#include <string.h>

#include "lib/file.h"
#include "lib/list.h"
#include "libfatbin/carried-ptx.h"
#include "runtime/base/handle.h"
#include "runtime/base/log.h"
#include "runtime/driver/link-input.h"
#include "runtime/driver/original.h"

enum {
	JIT_LINK_INTERNAL_ERROR = 6,
	INPUT_LTO_IR = 3,
	INPUT_FATBINARY = 4,
	LTO_IR_MAGIC = 0x7f4e43ed,
};

struct lto_input {
	int kind;
	const void *data;
	size_t size;
};

struct jit_link {
	struct handle handle;
	struct arena arena;
	LIST(const char *) options;
	LIST(struct lto_input) lto_inputs;
	struct link_inputs inputs;
	struct error problem; /* why the cubin can carry no PTX, if so */
	struct buffer cubin;  /* once it has been asked for */
};

/* Call NVIDIA's function, whose parameters have the types of these arguments. */
#define CALL(library, name, types, ...)                                     \
	({                                                                  \
		int(*function) types = original_function(library, name);    \
		function ? function(__VA_ARGS__) : JIT_LINK_INTERNAL_ERROR; \
	})

static int their_create(const char *library, void **handle, uint32_t count, const char **options)
{
	return CALL(library, "nvJitLinkCreate", (void **, uint32_t, const char **), handle, count,
		    options);
}

static int their_add(const char *library, void *handle, int kind, const void *data, size_t size,
		     const char *name)
{
	return CALL(library, "nvJitLinkAddData", (void *, int, const void *, size_t, const char *),
		    handle, kind, data, size, name);
}

static int their_destroy(const char *library, void **handle)
{
	return CALL(library, "nvJitLinkDestroy", (void **), handle);
}

static int their_output(const char *library, void *handle, const char *name, void *output)
{
	return CALL(library, name, (void *, void *), handle, output);
}

static int fetch(const char *library, void *handle, const char *size_name, const char *name,
		 struct buffer *output)
{
	size_t size = 0;
	int status = their_output(library, handle, size_name, &size);

	if (status)
		return status;
	return buffer_extend(output, size) ? their_output(library, handle, name, output->data)
					   : JIT_LINK_INTERNAL_ERROR;
}

static void keep_lto(struct jit_link *link, int kind, const void *data, size_t size)
{
	const void *copy = arena_copy(&link->arena, data, size);

	link->lto_inputs.failed |= !copy;
	LIST_ADD(&link->arena, &link->lto_inputs, (struct lto_input){ kind, copy, size });
}

static void keep_lto_container(void *link, const struct fatbin_container *container)
{
	keep_lto(link, INPUT_FATBINARY, container->data, container->size);
}

static void keep_option(struct jit_link *link, const char *option)
{
	const char *copy = arena_copy(&link->arena, option, strlen(option));

	link->options.failed |= !copy;
	LIST_ADD(&link->arena, &link->options, copy);
	if (strcmp(option, "-lto") == 0)
		link->inputs.take_lto = keep_lto_container;
}

static void release(struct jit_link *link)
{
	if (!link)
		return;
	handle_remove(HANDLE_JIT_LINK, &link->handle);
	arena_release(&link->arena);
	buffer_release(&link->inputs.texts);
	buffer_release(&link->cubin);
	free(link);
}

static int create(const char *library, void **handle, uint32_t count, const char **options)
{
	int status = their_create(library, handle, count, options);

	if (status)
		return status;

	struct jit_link *link = calloc(1, sizeof *link);

	/* One that was destroyed behind our back may have had that address. */
	release(handle_find(HANDLE_JIT_LINK, *handle));
	if (!link || !handle_add(HANDLE_JIT_LINK, &link->handle, *handle)) {
		free(link);
		their_destroy(library, handle);
		return JIT_LINK_INTERNAL_ERROR;
	}
	link->inputs.context = link;
	for (uint32_t i = 0; i < count; i++)
		if (options[i])
			keep_option(link, options[i]);
	return 0;
}

static int destroy(const char *library, void **handle)
{
	if (handle)
		release(handle_find(HANDLE_JIT_LINK, *handle));
	return their_destroy(library, handle);
}

static void note_input(struct jit_link *link, int kind, const void *data, size_t size,
		       const char *name)
{
	struct error error;

	if (kind == INPUT_LTO_IR && !image_starts_with(data, size, FATBIN_CONTAINER_MAGIC))
		keep_lto(link, kind, data, size);
	else if (image_starts_with(data, size, LTO_IR_MAGIC))
		keep_lto(link, INPUT_LTO_IR, data, size);
	else if (link_inputs_add(&link->inputs, data, size, &error) != cudaSuccess)
		error_set(&link->problem, name && *name ? name : "an input", 0, "%s", error.text);
}

static int add_data(const char *library, void *handle, int kind, const void *data, size_t size,
		    const char *name)
{
	struct jit_link *link = handle_find(HANDLE_JIT_LINK, handle);
	int status = their_add(library, handle, kind, data, size, name);

	if (!status && link)
		note_input(link, kind, data, size, name);
	return status;
}

static int add_file(const char *library, void *handle, int kind, const char *path)
{
	struct jit_link *link = handle_find(HANDLE_JIT_LINK, handle);
	int status =
		CALL(library, "nvJitLinkAddFile", (void *, int, const char *), handle, kind, path);
	struct mapped_file file;

	if (!status && link && file_map(&file, path, &link->problem)) {
		note_input(link, kind, file.data, file.size, path);
		file_unmap(&file);
	}
	return status;
}

static int link_lto_inputs(const char *library, const struct jit_link *link, void *second,
			   struct buffer *ptx)
{
	FOR_EACH (input, &link->lto_inputs) {
		int status =
			their_add(library, second, input.kind, input.data, input.size, "LTO IR");

		if (status)
			return status;
	}
	return CALL(library, "nvJitLinkComplete", (void *), second)
		       ?: fetch(library, second, "nvJitLinkGetLinkedPtxSize",
				"nvJitLinkGetLinkedPtx", ptx);
}

static void add_lto_ptx(const char *library, struct jit_link *link)
{
	struct buffer ptx = { 0 };
	void *second = NULL;
	int status = JIT_LINK_INTERNAL_ERROR;

	keep_option(link, "-ptx");
	/* Keep the functions that only the other inputs call. */
	if (link->inputs.texts.size)
		keep_option(link, "-Xnvvm=--device-c");
	if (!link->options.failed && !link->lto_inputs.failed)
		status = their_create(library, &second, link->options.count, link->options.items)
				 ?: link_lto_inputs(library, link, second, &ptx);
	if (second)
		their_destroy(library, &second);
	if (status)
		error_set(&link->problem, NULL, 0, "it made none from the LTO IR (its error %d)",
			  status);
	else
		buffer_add(&link->inputs.texts, ptx.data, ptx.size + 1);
	buffer_release(&ptx);
}

/* With part of the PTX, a weak function might run in place of the one that was linked. */
static int make_cubin(const char *library, struct jit_link *link, void *handle)
{
	struct buffer theirs = { 0 };
	int status = fetch(library, handle, "nvJitLinkGetLinkedCubinSize",
			   "nvJitLinkGetLinkedCubin", &theirs);

	if (!status && (link->lto_inputs.count || link->lto_inputs.failed))
		add_lto_ptx(library, link);
	if (link->inputs.texts.failed)
		error_set(&link->problem, NULL, 0, "out of memory");
	if (!status && link->problem.text[0]) {
		log_problem("nvJitLink's cubin will have no PTX: %s", link->problem.text);
		buffer_release(&link->inputs.texts);
	}
	if (!status &&
	    !cubin_carry_ptx(theirs.data, theirs.size, &link->inputs.texts, &link->cubin))
		buffer_add(&link->cubin, theirs.data, theirs.size);
	buffer_release(&theirs);
	return status;
}

/* Store its size, or its bytes, as the function NAME does. */
static int get_cubin(const char *library, void *handle, const char *name, size_t *size, void *bytes)
{
	struct jit_link *link = handle_find(HANDLE_JIT_LINK, handle);

	if (!link || (!size && !bytes))
		return their_output(library, handle, name, size ?: bytes);

	int status = link->cubin.size ? 0 : make_cubin(library, link, handle);

	if (status || link->cubin.failed)
		return status ?: JIT_LINK_INTERNAL_ERROR;
	if (size)
		*size = link->cubin.size;
	else if (link->cubin.size)
		memcpy(bytes, link->cubin.data, link->cubin.size);
	return 0;
}

WRAPPER(nvJitLinkCreate, 3, (void **handle, uint32_t count, const char **options),
	create(library, handle, count, options))

WRAPPER(nvJitLinkDestroy, 1, (void **handle), destroy(library, handle))

WRAPPER(nvJitLinkAddData, 5,
	(void *handle, int kind, const void *data, size_t size, const char *name),
	add_data(library, handle, kind, data, size, name))

WRAPPER(nvJitLinkAddFile, 3, (void *handle, int kind, const char *path),
	add_file(library, handle, kind, path))

WRAPPER(nvJitLinkGetLinkedCubinSize, 2, (void *handle, size_t *size),
	get_cubin(library, handle, "nvJitLinkGetLinkedCubinSize", size, NULL))

WRAPPER(nvJitLinkGetLinkedCubin, 2, (void *handle, void *bytes),
	get_cubin(library, handle, "nvJitLinkGetLinkedCubin", NULL, bytes))
