/*
 * A facade is a small shared library, made in memory, that answers to the soname and symbol version
 * of one of NVIDIA's. Each of its functions jumps to ours, in the form that its toolkit calls.
 */
#ifndef COCL_FACADE_FACADE_H
#define COCL_FACADE_FACADE_H

#include "api/table.h"
#include "lib/buffer.h"
#include "lib/list.h"

/* Every facade defines this, and no other library does. */
#define FACADE_MARK "coclFacade"

/* A path with this before its last part leads to NVIDIA's own file, even under cocl-run. */
#define FACADE_BYPASS "/.//./"

struct facade {
	const struct api_library *library;
	const char *soname;
	const char *symbol_version; /* or NULL for the soname */
	const char *folder;	    /* that holds our libraries, or NULL if they are loaded */
	uint32_t toolkit_version;   /* of its clients, such as 12090; or 0 */
	LIST(const char *) exports; /* NVIDIA's, if known: those that we lack fail by name */
};

/* False if memory ran out. */
bool facade_write(const struct facade *facade, struct buffer *file);

/*
 * For one of NVIDIA's compilers, whose path is ORIGINAL: a facade that needs that file, and has
 * only those of its exports that we wrap. With none of those, it writes nothing.
 */
bool facade_write_wrapper(const struct facade *facade, const char *original, struct buffer *output);

#endif
