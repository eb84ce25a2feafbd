/*
 * A cubin may carry its PTX in a section of ours, which NVIDIA's driver passes over. The section
 * holds "texts": modules of PTX, each ended by a zero byte. NVIDIA's linkers join sections that
 * they do not know, so a linked cubin carries the texts of its inputs.
 */
#ifndef COCL_LIBFATBIN_CARRIED_PTX_H
#define COCL_LIBFATBIN_CARRIED_PTX_H

#include "lib/buffer.h"
#include "lib/reader.h"

/* Add one module, which ends at SIZE or at a zero byte. */
void texts_add(struct buffer *texts, const char *text, size_t size);

/* The next module, or NULL at the end. */
const char *texts_next(struct reader *texts);

/* SIZE is UINT64_MAX if only the headers know it. False if it carries none, or is no cubin. */
bool cubin_carried_ptx(const void *cubin, uint64_t size, struct reader *texts);

/*
 * Write to the empty OUTPUT a copy that carries TEXTS, in place of any that it had. False if it is
 * no cubin, or memory ran out.
 */
bool cubin_carry_ptx(const void *cubin, size_t size, const struct buffer *texts,
		     struct buffer *output);

#endif
