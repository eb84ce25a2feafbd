/*
 * cocl-run-helper does the work that is too heavy for another program's loader. It reads a file on
 * its standard input, writes its answer to its standard output, and reports its own failures.
 *
 *   facade NAME FOLDER TOOLKIT   a facade for the library NAME, whose file the input is, if any;
 *                                or nothing, if that file is not NVIDIA's
 *   cudart NAME                  the input's static cudart, as a `struct cudart_map`
 */
#ifndef COCL_RUN_HELPER_H
#define COCL_RUN_HELPER_H

#include <stdint.h>

#define HELPER_NAME "cocl-run-helper"

enum {
	CUDART_STUB_BYTES = 13,
	CUDART_JUMP_BYTES = 5,
};

/* Its addresses are the file's. */
struct cudart_function {
	uint64_t entry; /* where a jump can go */
	uint64_t stub;	/* code that will never run, with room for a stub */
	uint8_t bytes_at_entry[CUDART_JUMP_BYTES];
	char symbol[115]; /* ours, or NVIDIA's name if we have none */
};

struct cudart_map {
	uint32_t toolkit_version;
	uint32_t count;
	struct cudart_function functions[];
};

#endif
