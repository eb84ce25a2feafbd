/* Writing an x86-64 shared library whose functions only jump to those of other libraries. */
#ifndef COCL_FACADE_LIBRARY_FILE_H
#define COCL_FACADE_LIBRARY_FILE_H

#include "lib/buffer.h"
#include "lib/list.h"

enum jump_kind {
	JUMP_PLAIN,
	JUMP_WITH_NAME,	  /* the function's own name takes the place of the first argument */
	JUMP_WITH_NUMBER, /* the number does */
	JUMP_WITH_TEXT,	  /* the library's text is the sixth argument */
};

struct jump {
	const char *name;
	const char *target;
	enum jump_kind kind;
	uint32_t number;
	bool is_constructor;
};

struct library_file {
	const char *soname;
	const char *version;	    /* of its own symbols */
	const char *target_version; /* which the first library that it needs defines */
	const char *search_path;    /* or NULL */
	const char *text;	    /* or NULL */
	LIST(const char *) needed;
	LIST(struct jump) jumps; /* at least one */
};

/* False if memory ran out. */
bool library_file_write(const struct library_file *library, struct buffer *file);

#endif
