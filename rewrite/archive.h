/* A static archive, taken apart and put together again with some members changed. */
#ifndef COCL_REWRITE_ARCHIVE_H
#define COCL_REWRITE_ARCHIVE_H

#include "rewrite/plan.h"

struct archive_member {
	const char *path; /* for messages: ARCHIVE(NAME) */
	struct mapped_file bytes;
	size_t index_width; /* of the numbers, if this is the archive's index of symbols; else 0 */
	const struct plan *replacement; /* finished, or NULL to keep the bytes */
	uint64_t new_offset;		/* of its header */
};

/* A file that is no archive counts as one whose only member is the file itself. */
struct archive {
	const char *path;
	const struct mapped_file *file;
	LIST(struct archive_member) members;
	struct arena arena;
};

bool file_is_archive(const struct mapped_file *file);

/* Release the archive whatever the result. */
bool archive_read(struct archive *archive, const struct mapped_file *file, const char *path,
		  struct error *error);
void archive_release(struct archive *archive);

/* Make a finished plan, which points into the archive and the replacements. The caller releases it.
 */
bool archive_plan(struct archive *archive, struct plan *plan, struct error *error);

#endif
