/*
 * Another version or form of a library that a link has already. With both, the link may well work,
 * and the program then has two copies of the library's state.
 */
#ifndef COCL_DIAGNOSE_TWINS_H
#define COCL_DIAGNOSE_TWINS_H

#include "diagnose/providers.h"

struct twin {
	struct binary *library;		/* what the link has; NULL if there is no twin */
	const struct link_input *input; /* NULL if it is only a dependency */
	const char *shared_name;	/* one symbol that both define */
	bool is_only_one;		/* no other input has the provider's code too */
};

struct twin twin_find(const struct link *link, const struct dependencies *dependencies,
		      const struct provider *provider);

/* As libfoo.so.1 and libfoo_static.a. */
bool library_names_are_related(const char *path, const char *other);

/* A shared library in the link that would go on loading INPUT if OTHER took its place, or NULL. */
const struct binary *twin_find_keeper(const struct link *link, const struct link_input *input,
				      struct binary *other);

#endif
