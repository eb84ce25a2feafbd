/* Who defines a symbol, and who needs it. */
#ifndef COCL_SYMBOLS_WHO_H
#define COCL_SYMBOLS_WHO_H

#include "symbols/object.h"
#include "symbols/query.h"

#define NEAR_MISS_LIMIT 10

struct sighting {
	const char *file;
	const char *member;	  /* or NULL */
	const char *architecture; /* or NULL */
	const char *name;
	const char *demangled;
	const char *version; /* or NULL */
	size_t sequence;     /* in the order of the search */
	enum nearness nearness;
	char letter;
	bool is_definition;
	bool is_local;
	bool is_default_version;
};

struct who_answer {
	struct sighting *sightings; /* by name; definitions first */
	size_t sighting_count;
	struct sighting *near_misses; /* only when it is not defined; the likeliest first */
	size_t near_miss_count;
	const char **errors;
	size_t error_count;
	size_t object_count;
	bool is_defined;	/* a local definition counts only if nobody needs the symbol */
	bool missed_named_file; /* an error is about a file that was named, not found in a folder */
	struct arena arena;
};

/* PATHS are files, and folders to walk. Release the answer's arena whatever the result. */
bool who_search(struct who_answer *answer, const char *wanted, char *const *paths, size_t count,
		struct error *error);

#endif
