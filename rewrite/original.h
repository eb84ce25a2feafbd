/* A file as it was before patching, whether it is linked, an object or an archive. */
#ifndef COCL_REWRITE_ORIGINAL_H
#define COCL_REWRITE_ORIGINAL_H

#include "rewrite/linkable.h"

/* Zero it first, and release it whatever the result. */
struct undoing {
	struct plan *plan; /* of the original: it points into the rest, and into the file */
	struct linkable linkable;
	struct image image; /* of a linked file, as is the next */
	struct plan linked_plan;
};

bool undoing_plan(struct undoing *undoing, const struct mapped_file *file, const char *path,
		  struct error *error);
void undoing_release(struct undoing *undoing);

bool file_has_undo_record(const struct mapped_file *file, const char *path);

/* Whether undoing the file at PATCHED would give the bytes of that at ORIGINAL. */
bool file_undoes_to(const char *patched, const char *original);

/* A path under which the original can be read. */
struct original {
	const char *path;
	int descriptor;
	char descriptor_path[sizeof "/proc/self/fd/2147483647"];
};

/* A patched file is undone into memory. Close the original whatever the result. */
bool original_open(struct original *original, const char *path, struct error *error);
void original_close(struct original *original);

#endif
