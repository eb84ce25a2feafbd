/* The dynamic loader's tables, as copies that can be edited and can grow. */
#ifndef COCL_REWRITE_TABLES_H
#define COCL_REWRITE_TABLES_H

#include "lib/buffer.h"
#include "lib/list.h"
#include "rewrite/image.h"
#include "symbols/elf-dynamic.h"

/* A table comes after the one that its section links to. */
enum table_kind {
	TABLE_STRINGS,
	TABLE_SYMBOLS,
	TABLE_HASH,
	TABLE_GNU_HASH,
	TABLE_VERSIONS,
	TABLE_VERSION_NEEDS,
	TABLE_VERSION_DEFINITIONS,
	TABLE_RELOCATIONS,
	TABLE_PLT_RELOCATIONS,
	TABLE_COUNT
};

struct table_format {
	const char *section_name;
	uint32_t section_type;
	enum table_kind link;
	uint64_t entry_size;
	int64_t address_tag;
	int64_t size_tag; /* or DT_NULL */
};

extern const struct table_format table_formats[TABLE_COUNT];

struct table {
	struct buffer bytes;
	/* As it is in the input. The size is 0 if there is none. */
	const uint8_t *original;
	uint64_t original_address;
	uint64_t original_size;
	uint32_t new_info; /* for its section, or 0 to keep that */
};

/* Every symbol's name, and every relocation's symbol, is in range. */
struct tables {
	struct table table[TABLE_COUNT];
	LIST(Elf64_Dyn) dynamic; /* without the closing DT_NULL */
	struct elf_versions needs;
	uint16_t last_version; /* the highest version index in use */
};

/* Release the tables whatever the result. */
bool tables_read(struct tables *tables, const struct image *image, struct error *error);
void tables_release(struct tables *tables);

/* Whether memory ran out during any edit. */
bool tables_failed(const struct tables *tables);

/* The entry, or NULL; its value, or 0. */
Elf64_Dyn *tables_find_tag(const struct tables *tables, int64_t tag);
uint64_t tables_tag(const struct tables *tables, int64_t tag);
void tables_set_tag(struct tables *tables, int64_t tag, uint64_t value);
void tables_remove_tag(struct tables *tables, int64_t tag);

static inline uint64_t tables_dynamic_size(const struct tables *tables)
{
	return tables->dynamic.count * sizeof(Elf64_Dyn);
}

/* A string of the input, which lives as long as the image. It is "" if OFFSET is out of range. */
const char *tables_string(const struct tables *tables, uint64_t offset);
uint32_t tables_add_string(struct tables *tables, const char *text);

size_t tables_symbol_count(const struct tables *tables);
Elf64_Sym *tables_symbol(const struct tables *tables, size_t index);
Elf64_Versym *tables_symbol_version(const struct tables *tables, size_t index);

/* KIND is one of the two tables of relocations. */
Elf64_Rela *tables_relocations(const struct tables *tables, enum table_kind kind, size_t *count);

/* The library that an import's version names, or NULL. */
const char *tables_symbol_library(const struct tables *tables, size_t index);

/* Add an undefined function, and return its index. */
uint32_t tables_add_import(struct tables *tables, const char *name, uint16_t version);

#endif
