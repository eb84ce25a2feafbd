/* The project's source files, and which of them defines what a link lacks. */
#ifndef COCL_DIAGNOSE_SOURCES_H
#define COCL_DIAGNOSE_SOURCES_H

#include "linking/folders.h"
#include "linking/link.h"

struct source {
	const char *path;
	struct words defined;
	bool has_main;
	bool is_beside; /* in a folder with the link's own objects or sources */
};

struct source_list {
	LIST_OF(const struct source *);
};

/* Set the first two, and zero the rest. */
struct sources {
	struct nearby *nearby;
	const struct link *link;

	/* Private. */
	struct map by_name;
	struct map own_folders;
	struct map read_paths;
	size_t bytes_read;
	bool has_read_beside;
	bool has_read_all;
};

/* With ONLY_BESIDE, the rest of the project is not read. */
struct source_list sources_defining(struct sources *sources, const char *symbol, bool only_beside);

/* The user's input that was built from SOURCE, or holds some of the same code; or NULL. */
const struct link_input *source_find_in_link(const struct source *source, const struct link *link);

/* The names of the files that it records having been compiled from. None if it is stripped. */
struct words binary_source_names(struct binary *binary);

bool binary_is_built_from(struct binary *binary, const char *source);

/* Whether they record a source in common, or hold the same code: two builds of one thing. */
bool binaries_are_alike(struct binary *first, struct binary *second);

/* Whether PATH is among the project's tests, examples or the like, where LINK has no input. */
bool path_is_aside(const char *path, const struct link *link);

#endif
