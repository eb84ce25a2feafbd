/* Copy the loader's tables out of the file. */
#include <stdlib.h>

#include "rewrite/tables.h"

static uint64_t table_address(const struct tables *tables, enum table_kind kind)
{
	return tables_tag(tables, table_formats[kind].address_tag);
}

static bool copy_table(struct tables *tables, const struct image *image, enum table_kind kind,
		       uint64_t size)
{
	struct table *table = &tables->table[kind];
	uint64_t entry_size = table_formats[kind].entry_size;

	table->original_address = table_address(tables, kind);
	if (!table->original_address || !size)
		return true;

	struct reader bytes = image_read_at(image, table->original_address);

	table->original = reader_take(&bytes, size);
	if (!table->original || (entry_size && size % entry_size))
		return false;
	table->original_size = size;
	buffer_add(&table->bytes, table->original, size);
	return true;
}

static bool read_relocations(struct tables *tables, const struct image *image)
{
	uint64_t start = tables_tag(tables, DT_RELA);
	uint64_t size = tables_tag(tables, DT_RELASZ);
	uint64_t plt_start = tables_tag(tables, DT_JMPREL);
	uint64_t plt_size = tables_tag(tables, DT_PLTRELSZ);

	/* Some linkers count the PLT's relocations in DT_RELASZ too. */
	if (plt_size <= size && start + size == plt_start + plt_size)
		size -= plt_size;
	return copy_table(tables, image, TABLE_RELOCATIONS, size) &&
	       copy_table(tables, image, TABLE_PLT_RELOCATIONS, plt_size);
}

static bool read_symbols(struct tables *tables, const struct image *image, uint64_t count)
{
	const Elf64_Shdr *section = image_find_section(image, SHT_DYNSYM);
	struct buffer *versions = &tables->table[TABLE_VERSIONS].bytes;

	if (section)
		count = MAX(count, section->sh_size / sizeof(Elf64_Sym));
	if (!table_address(tables, TABLE_SYMBOLS) ||
	    !copy_table(tables, image, TABLE_SYMBOLS, count * sizeof(Elf64_Sym)) ||
	    !copy_table(tables, image, TABLE_VERSIONS, count * sizeof(Elf64_Versym)))
		return false;

	for (size_t index = 0; index < tables_symbol_count(tables); index++) {
		const Elf64_Sym *symbol = tables_symbol(tables, index);
		bool local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;

		if (symbol->st_name >= tables->table[TABLE_STRINGS].original_size)
			return false;
		if (!table_address(tables, TABLE_VERSIONS))
			buffer_add_u16(versions, local ? VER_NDX_LOCAL : VER_NDX_GLOBAL);
	}
	return true;
}

static bool read_versions(struct tables *tables, const struct image *image,
			  const struct elf_dynamic *dynamic, enum table_kind kind,
			  struct elf_versions *versions)
{
	if (!elf_dynamic_versions(dynamic, table_formats[kind].address_tag, versions))
		return false;
	for (size_t index = 0; index < versions->count; index++)
		tables->last_version = MAX(tables->last_version,
					   versions->items[index].index & VERSION_INDEX_MASK);
	return copy_table(tables, image, kind, versions->table_size);
}

static bool read_all_versions(struct tables *tables, const struct image *image,
			      const struct elf_dynamic *dynamic)
{
	struct elf_versions defined;
	bool sound = read_versions(tables, image, dynamic, TABLE_VERSION_DEFINITIONS, &defined) &&
		     read_versions(tables, image, dynamic, TABLE_VERSION_NEEDS, &tables->needs);

	free(defined.items);
	return sound && tables->last_version != VERSION_INDEX_MASK;
}

static bool is_static_pie(const struct tables *tables, const struct image *image)
{
	return (tables_tag(tables, DT_FLAGS_1) & DF_1_PIE) && !image_find_segment(image, PT_INTERP);
}

bool tables_read(struct tables *tables, const struct image *image, struct error *error)
{
	struct elf_symbol_sizes sizes;
	struct elf_dynamic dynamic;

	*tables = (struct tables){ .last_version = VER_NDX_GLOBAL };
	if (image_is_debug_file(image))
		return error_set(error, image->path, 0, "holds only debugging information");
	if (!elf_dynamic_open(&dynamic, image->elf,
			      reader_over(image->file.data, image->file.size)))
		return image_damaged(image, "its dynamic section", error);
	for (int index = 0; index < dynamic.count; index++)
		LIST_ADD(NULL, &tables->dynamic, elf_dynamic_entry(&dynamic, index));
	if (tables->dynamic.failed)
		return image_out_of_memory(image, error);
	if (!dynamic.entries || is_static_pie(tables, image))
		return error_set(error, image->path, 0,
				 "is linked with -static, so it cannot load libcocl");
	if (dynamic.strings.failed ||
	    !copy_table(tables, image, TABLE_STRINGS, dynamic.strings.size))
		return image_damaged(image, "its dynamic strings", error);
	if (!read_relocations(tables, image))
		return image_damaged(image, "its relocations", error);
	if (!elf_dynamic_measure_symbols(&dynamic, &sizes) ||
	    !copy_table(tables, image, TABLE_HASH, sizes.hash_size) ||
	    !copy_table(tables, image, TABLE_GNU_HASH, sizes.gnu_hash_size))
		return image_damaged(image, "its symbol hash table", error);
	if (!read_symbols(tables, image, sizes.count))
		return image_damaged(image, "its dynamic symbols", error);
	if (!read_all_versions(tables, image, &dynamic))
		return image_damaged(image, "its symbol versions", error);
	return !tables_failed(tables) || image_out_of_memory(image, error);
}
