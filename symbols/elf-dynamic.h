/*
 * The dynamic section and the tables that it leads to. They are found as the loader finds them,
 * through PT_DYNAMIC, so a file needs no section headers. Each call is false if they are damaged.
 */
#ifndef COCL_SYMBOLS_ELF_DYNAMIC_H
#define COCL_SYMBOLS_ELF_DYNAMIC_H

#include <gelf.h>

#include "lib/list.h"
#include "lib/macros.h"
#include "lib/reader.h"

#define VERSION_INDEX_MASK 0x7fff

struct elf_dynamic {
	Elf *elf;
	struct reader file;
	Elf_Data *entries;     /* NULL if the file has no dynamic section */
	int count;	       /* of those before DT_NULL */
	struct reader strings; /* in the file's bytes; they end with a zero, or else have failed */
};

/* FILE is the bytes that ELF was opened on. There is nothing to close. */
bool elf_dynamic_open(struct elf_dynamic *dynamic, Elf *elf, struct reader file);

GElf_Dyn elf_dynamic_entry(const struct elf_dynamic *dynamic, int index);

/* The value of the last entry with that tag, which is the one that the loader keeps; or 0. */
uint64_t elf_dynamic_tag(const struct elf_dynamic *dynamic, int64_t tag);

/* NULL if the offset is out of range. */
const char *elf_dynamic_string(const struct elf_dynamic *dynamic, uint64_t offset);

/* The first COUNT entries of the table that TAG leads to, or NULL. They live as long as ELF. */
Elf_Data *elf_dynamic_table(const struct elf_dynamic *dynamic, int64_t tag, Elf_Type type,
			    uint64_t count);

/* No tag gives these. */
struct elf_symbol_sizes {
	uint64_t count; /* covers each symbol that a hash table or a relocation refers to */
	uint64_t hash_size;
	uint64_t gnu_hash_size;
};

bool elf_dynamic_measure_symbols(const struct elf_dynamic *dynamic, struct elf_symbol_sizes *sizes);

/* A version that the file defines or needs. Its names are offsets that are in range. */
struct elf_version {
	uint32_t name;
	uint32_t library; /* of one that is needed */
	uint32_t hash;
	uint16_t flags;
	uint16_t index; /* as stored: see VERSION_INDEX_MASK */
};

struct elf_versions {
	LIST_OF(struct elf_version);
	uint64_t table_size;
};

/* TAG is DT_VERDEF or DT_VERNEED. Release the list, which is on the heap, whatever the result. */
bool elf_dynamic_versions(const struct elf_dynamic *dynamic, int64_t tag,
			  struct elf_versions *versions);

#endif
