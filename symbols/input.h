/*
 * A file that may hold symbols: a GNU, BSD or thin archive, or anything else, which is seen as one
 * member with no name. Read each member with symbols/object.h. Once open, any thread may read it.
 */
#ifndef COCL_SYMBOLS_INPUT_H
#define COCL_SYMBOLS_INPUT_H

#include "lib/file.h"
#include "lib/list.h"

struct member {
	const char *name;  /* NULL outside an archive; in a thin one, the path that was opened */
	const char *label; /* for messages: "libx.a(y.o)", or "y.o" */
	const char *architecture; /* in a universal file, once it is split; else NULL */
	const uint8_t *data;
	size_t size;
	const char *problem; /* why a thin archive's member cannot be read; it is then empty */
	uint64_t header_offset;
};

struct index_entry {
	const char *symbol;
	const struct member *member; /* NULL if the entry leads to none */
};

struct input {
	const char *path;
	bool is_archive;
	bool is_thin;
	bool has_index;
	bool is_cut_off;
	struct member *members;
	size_t member_count;
	const char *problem; /* why the archive's members end early, or NULL */

	/* Private. */
	struct mapped_file file;
	struct member index;
	LIST(struct mapped_file) thin_files; /* those that a thin archive refers to */
	struct arena arena;
};

/* PATH is copied. After a failure there is nothing to close. */
bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);

/*
 * For a file that is no archive. Give up its address space, which leaves its member empty; and map
 * it again, from PATH. If that fails, the member stays empty.
 */
void input_unmap(struct input *input);
void input_map_again(struct input *input, const char *path);

/* If it is a universal Mach-O file, make its members those of all its slices. This loads LLVM. */
bool input_split_universal(struct input *input, struct error *error);

/* The archive's index, in its own order, or no entries. They live until the input is closed. */
bool input_read_index(struct input *input, struct index_entry **entries, size_t *count,
		      struct error *error);

#endif
