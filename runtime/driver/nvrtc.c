/* A cubin from NVRTC carries the PTX that it was made from. */
#include <string.h>

#include "libfatbin/carried-ptx.h"
#include "runtime/driver/original.h"

enum {
	NVRTC_OUT_OF_MEMORY = 1,
	NVRTC_INVALID_INPUT = 3,
	NVRTC_INTERNAL_ERROR = 11,
};

static int fetch(const char *library, void *program, const char *size_name, const char *name,
		 struct buffer *output)
{
	int (*get_size)(void *, size_t *) = original_function(library, size_name);
	int (*get)(void *, char *) = original_function(library, name);
	size_t size = 0;
	int status = get_size && get ? get_size(program, &size) : NVRTC_INTERNAL_ERROR;

	if (status || !size)
		return status;
	return buffer_extend(output, size) ? get(program, output->data) : NVRTC_OUT_OF_MEMORY;
}

/* It is empty if the program was compiled only to PTX or to LTO IR. */
static int make_cubin(const char *library, void *program, struct buffer *output)
{
	struct buffer cubin = { 0 };
	struct buffer ptx = { 0 };
	int status = fetch(library, program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN", &cubin);

	if (!status && cubin.size) {
		status = fetch(library, program, "nvrtcGetPTXSize", "nvrtcGetPTX", &ptx);
		buffer_extend(&ptx, 1);
		if (!status && !cubin_carry_ptx(cubin.data, cubin.size, &ptx, output))
			buffer_add(output, cubin.data, cubin.size);
	}
	buffer_release(&cubin);
	buffer_release(&ptx);
	return output->failed ? NVRTC_OUT_OF_MEMORY : status;
}

/* Store its size, or its bytes. */
static int get_cubin(const char *library, void *program, size_t *size, char *bytes)
{
	struct buffer cubin = { 0 };
	int status = make_cubin(library, program, &cubin);

	if (!status && size)
		*size = cubin.size;
	else if (!status && !bytes)
		status = NVRTC_INVALID_INPUT;
	else if (!status && cubin.size)
		memcpy(bytes, cubin.data, cubin.size);
	buffer_release(&cubin);
	return status;
}

WRAPPER(nvrtcGetCUBINSize, 2, (void *program, size_t *size),
	get_cubin(library, program, size, NULL))

WRAPPER(nvrtcGetCUBIN, 2, (void *program, char *bytes), get_cubin(library, program, NULL, bytes))
