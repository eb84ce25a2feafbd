/*
 * The segments and sections of the patched file. No code or data of the input changes its address:
 * what is new, or has grown, goes into segments that follow the input's.
 *
 * Data that was appended to the input keeps its offset, and has a copy right after all that the
 * headers describe. So it is found by a stored offset, from the headers, and from the file's end.
 */
#ifndef COCL_REWRITE_LAYOUT_H
#define COCL_REWRITE_LAYOUT_H

#include "rewrite/image.h"
#include "rewrite/plan.h"

#define PAGE_ALIGNMENT 4096
#define NEW_SEGMENT_LIMIT 3

/* Bytes to place, and the section that describes them. */
struct piece {
	const char *name;
	uint32_t type;
	uint64_t entry_size;
	const void *data; /* must not move while the plan lasts */
	uint64_t size;
	uint64_t old_address; /* of what it replaces, or 0 */
	uint64_t old_size;
	uint32_t link;
	uint32_t info; /* 0 keeps that of the section it replaces */
};

struct address_range {
	uint64_t start;
	uint64_t size;
};

struct layout {
	const struct image *image;
	struct plan *plan;
	uint64_t start_address; /* of the first new segment */
	uint64_t start_offset;
	Elf64_Phdr added[NEW_SEGMENT_LIMIT];
	size_t added_count;
	LIST(Elf64_Phdr) segments;	    /* the input's, as they will be */
	LIST(Elf64_Shdr) sections;	    /* empty if the input has none */
	struct buffer section_names;	    /* for .shstrtab */
	LIST(struct address_range) vacated; /* bytes that nothing needs now */
	struct buffer undo_record;
	Elf64_Ehdr header;
};

/* The layout must outlive the plan's use. Release it whatever the result. */
bool layout_begin(struct layout *layout, const struct image *image, struct plan *plan,
		  struct error *error);
void layout_release(struct layout *layout);

/* Start a segment at ADDRESS, a page boundary at or after layout_end. */
void layout_add_segment(struct layout *layout, uint64_t address, uint32_t flags);
uint64_t layout_end(const struct layout *layout);

/* Add to the last segment. Returns the address, and sets *SECTION, if not NULL, to its index. */
uint64_t layout_place(struct layout *layout, const struct piece *piece, uint32_t *section);

/* Make PT_DYNAMIC describe these bytes of the new segments. */
void layout_move_dynamic(struct layout *layout, uint64_t address, uint64_t size);

/* Plan the headers and the undo record. What is in their way is added to the last segment. */
bool layout_finish(struct layout *layout, struct error *error);

#endif
