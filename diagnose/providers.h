/* The libraries and objects that are not in a link, and which of them has what it lacks. */
#ifndef COCL_DIAGNOSE_PROVIDERS_H
#define COCL_DIAGNOSE_PROVIDERS_H

#include "diagnose/evidence.h"
#include "diagnose/inquiry.h"

/* In the order that they are tried. */
enum shelf {
	SHELF_PROJECT_LIBRARIES,
	SHELF_PROJECT_OTHERS, /* objects, and namesakes of libraries in the link */
	SHELF_SYSTEM,
	SHELF_ELSEWHERE,
	SHELF_RUNTIME_ONLY, /* libraries with no development link */
	SHELF_COUNT
};

struct provider {
	const char *path;
	struct step step;
	struct link_inputs inputs;
	struct link_symbols supplied; /* set by providers_choose */
	const struct provider *rival; /* the same: another file of the project's that would do */
	size_t number;
	bool is_foreign; /* it is no part of the project, so that it takes evidence */
	bool is_aside;	 /* see path_is_aside */
	bool is_spent;
};

struct provider_list {
	LIST_OF(struct provider *);
};

/* Set the inquiry, and zero the rest. */
struct providers {
	struct inquiry *inquiry;

	/* Private. */
	struct map by_symbol[SHELF_COUNT];
	unsigned shelves_read;
	struct map known_files;
	size_t count;
};

/* The best provider of some of WANTED, from the first shelf up to LAST that has one, or NULL. */
struct provider *providers_choose(struct providers *providers, const struct link_symbols *wanted,
				  enum shelf last);

/* All that offer NAME, from the first shelf up to LAST. */
struct provider_list providers_of(struct providers *providers, const char *name, enum shelf last);

/* An object or member that has one of SYMBOLS and a main of its own, or NULL. */
const struct unit *provider_find_program(const struct provider *provider,
					 const struct link_symbols *symbols);

/* Whether the code that needs SYMBOLS means those of PROVIDER. */
struct evidence provider_weigh(struct inquiry *inquiry, const struct provider *provider,
			       const struct link_symbols *symbols);

/* A provider for a file that the caller has chosen. */
struct provider *provider_create(struct inquiry *inquiry, const char *path);

#endif
