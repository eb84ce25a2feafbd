/* Patch what is yet to be linked, an object or an archive of them; or undo that. */
#ifndef COCL_REWRITE_LINKABLE_H
#define COCL_REWRITE_LINKABLE_H

#include "rewrite/archive.h"
#include "rewrite/object.h"
#include "rewrite/rewrite.h"

/* Zero it first, and release it whatever the result. The plan points into the rest. */
struct linkable {
	struct archive archive;
	struct object_patch
		*objects;     /* one for each member; zeroed for those that are not ELF files */
	struct survey survey; /* of them all */
	struct plan plan;
};

bool file_is_linkable(const struct mapped_file *file);

bool linkable_patch(struct linkable *linkable, const struct mapped_file *file, const char *path,
		    const struct rewrite_options *options, struct error *error);
bool linkable_undo(struct linkable *linkable, const struct mapped_file *file, const char *path,
		   struct error *error);
void linkable_release(struct linkable *linkable);

#endif
