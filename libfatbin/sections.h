/* The sections of a 64-bit ELF file in memory, for code that may not link libelf. */
#ifndef COCL_LIBFATBIN_SECTIONS_H
#define COCL_LIBFATBIN_SECTIONS_H

#include <elf.h>

#include "lib/reader.h"

struct sections {
	struct reader file;
	Elf64_Ehdr header;
	uint32_t count;
	uint32_t names_index;
	struct reader names;
};

/* False if it is damaged, or no such file. SIZE is UINT64_MAX if only the headers know it. */
bool sections_open(struct sections *sections, const void *data, uint64_t size);

Elf64_Shdr sections_header(const struct sections *sections, uint32_t index);

/* The index of the first section with that name, or 0. */
uint32_t sections_find(const struct sections *sections, const char *name);

/* It has failed if they are not all in the file. */
struct reader sections_contents(const struct sections *sections, uint32_t index);

#endif
