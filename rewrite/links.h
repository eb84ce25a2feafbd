/* Which fatbinary containers were joined by a device link, as with -rdc=true. */
#ifndef COCL_REWRITE_LINKS_H
#define COCL_REWRITE_LINKS_H

#include "rewrite/tables.h"

/* A wrapper is a magic number, a version, a pointer to a container, and a second pointer. */
enum {
	WRAPPER_CONTAINER = 8,
	WRAPPER_SECOND_POINTER = 16,
	WRAPPER_SIZE = 24,
};

/* Both point into the file. The link's own container is listed too, as a member of itself. */
struct link_member {
	const uint8_t *container;
	const uint8_t *link; /* the container that the device link made */
};

struct link_members {
	LIST_OF(struct link_member);
};

/* For an executable or a shared library. */
bool links_find(struct link_members *members, const struct image *image,
		const struct tables *tables, struct error *error);

#endif
