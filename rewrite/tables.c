#include "rewrite/tables.h"

#include <stdlib.h>
#include <string.h>

const struct table_format table_formats[TABLE_COUNT] = {
	[TABLE_STRINGS] = { ".dynstr", SHT_STRTAB, TABLE_COUNT, 0, DT_STRTAB, DT_STRSZ },
	[TABLE_SYMBOLS] = { ".dynsym", SHT_DYNSYM, TABLE_STRINGS, sizeof(Elf64_Sym), DT_SYMTAB,
			    DT_NULL },
	[TABLE_HASH] = { ".hash", SHT_HASH, TABLE_SYMBOLS, sizeof(Elf64_Word), DT_HASH, DT_NULL },
	[TABLE_GNU_HASH] = { ".gnu.hash", SHT_GNU_HASH, TABLE_SYMBOLS, 0, DT_GNU_HASH, DT_NULL },
	[TABLE_VERSIONS] = { ".gnu.version", SHT_GNU_versym, TABLE_SYMBOLS, sizeof(Elf64_Versym),
			     DT_VERSYM, DT_NULL },
	[TABLE_VERSION_NEEDS] = { ".gnu.version_r", SHT_GNU_verneed, TABLE_STRINGS, 0, DT_VERNEED,
				  DT_NULL },
	[TABLE_VERSION_DEFINITIONS] = { ".gnu.version_d", SHT_GNU_verdef, TABLE_STRINGS, 0,
					DT_VERDEF, DT_NULL },
	[TABLE_RELOCATIONS] = { ".rela.dyn", SHT_RELA, TABLE_SYMBOLS, sizeof(Elf64_Rela), DT_RELA,
				DT_RELASZ },
	[TABLE_PLT_RELOCATIONS] = { ".rela.plt", SHT_RELA, TABLE_SYMBOLS, sizeof(Elf64_Rela),
				    DT_JMPREL, DT_PLTRELSZ },
};

void tables_release(struct tables *tables)
{
	for (int kind = 0; kind < TABLE_COUNT; kind++)
		buffer_release(&tables->table[kind].bytes);
	LIST_RELEASE(&tables->dynamic);
	free(tables->needs.items);
}

bool tables_failed(const struct tables *tables)
{
	for (int kind = 0; kind < TABLE_COUNT; kind++)
		if (tables->table[kind].bytes.failed)
			return true;
	return tables->dynamic.failed;
}

Elf64_Dyn *tables_find_tag(const struct tables *tables, int64_t tag)
{
	Elf64_Dyn *entries = tables->dynamic.items;

	/* Of repeated tags, the loader keeps the last. */
	for (size_t index = tables->dynamic.count; index-- > 0;)
		if (entries[index].d_tag == tag)
			return &entries[index];
	return NULL;
}

uint64_t tables_tag(const struct tables *tables, int64_t tag)
{
	const Elf64_Dyn *entry = tables_find_tag(tables, tag);

	return entry ? entry->d_un.d_val : 0;
}

void tables_set_tag(struct tables *tables, int64_t tag, uint64_t value)
{
	Elf64_Dyn *entry = tables_find_tag(tables, tag);

	if (entry)
		entry->d_un.d_val = value;
	else
		LIST_ADD(NULL, &tables->dynamic, (Elf64_Dyn){ .d_tag = tag, .d_un.d_val = value });
}

void tables_remove_tag(struct tables *tables, int64_t tag)
{
	Elf64_Dyn *entries = tables->dynamic.items;
	size_t kept = 0;

	for (size_t index = 0; index < tables->dynamic.count; index++)
		if (entries[index].d_tag != tag)
			entries[kept++] = entries[index];
	tables->dynamic.count = kept;
}

const char *tables_string(const struct tables *tables, uint64_t offset)
{
	const struct table *strings = &tables->table[TABLE_STRINGS];

	return offset < strings->original_size ? (const char *)strings->original + offset : "";
}

uint32_t tables_add_string(struct tables *tables, const char *text)
{
	struct buffer *strings = &tables->table[TABLE_STRINGS].bytes;
	uint32_t offset = strings->size;

	buffer_add(strings, text, strlen(text) + 1);
	return offset;
}

size_t tables_symbol_count(const struct tables *tables)
{
	return tables->table[TABLE_SYMBOLS].bytes.size / sizeof(Elf64_Sym);
}

Elf64_Sym *tables_symbol(const struct tables *tables, size_t index)
{
	return (Elf64_Sym *)tables->table[TABLE_SYMBOLS].bytes.data + index;
}

Elf64_Versym *tables_symbol_version(const struct tables *tables, size_t index)
{
	return (Elf64_Versym *)tables->table[TABLE_VERSIONS].bytes.data + index;
}

Elf64_Rela *tables_relocations(const struct tables *tables, enum table_kind kind, size_t *count)
{
	*count = tables->table[kind].bytes.size / sizeof(Elf64_Rela);
	return (Elf64_Rela *)tables->table[kind].bytes.data;
}

const char *tables_symbol_library(const struct tables *tables, size_t index)
{
	const struct elf_version *needs = tables->needs.items;
	uint16_t version = *tables_symbol_version(tables, index) & VERSION_INDEX_MASK;

	for (size_t need = 0; need < tables->needs.count; need++)
		if ((needs[need].index & VERSION_INDEX_MASK) == version)
			return tables_string(tables, needs[need].library);
	return NULL;
}

/* Nothing looks an import up, so it joins no hash chain, and .gnu.hash stays as it is. */
uint32_t tables_add_import(struct tables *tables, const char *name, uint16_t version)
{
	struct buffer *hash = &tables->table[TABLE_HASH].bytes;
	uint32_t index = tables_symbol_count(tables);
	Elf64_Sym symbol = {
		.st_name = tables_add_string(tables, name),
		.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
	};

	buffer_add(&tables->table[TABLE_SYMBOLS].bytes, &symbol, sizeof symbol);
	buffer_add_u16(&tables->table[TABLE_VERSIONS].bytes, version);
	if (hash->size) {
		((Elf64_Word *)hash->data)[1]++; /* nchain */
		buffer_add_u32(hash, STN_UNDEF);
	}
	return index;
}
