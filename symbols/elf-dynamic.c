#include "symbols/elf-dynamic.h"

#include <byteswap.h>
#include <limits.h>

/* The bytes from ADDRESS to the end of its segment. */
static struct reader read_at(const struct elf_dynamic *dynamic, uint64_t address)
{
	GElf_Phdr segment;

	for (int index = 0; gelf_getphdr(dynamic->elf, index, &segment); index++) {
		uint64_t skipped = address - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || address < segment.p_vaddr ||
		    skipped >= segment.p_filesz)
			continue;

		struct reader bytes =
			reader_slice(&dynamic->file, segment.p_offset, segment.p_filesz);

		return reader_slice(&bytes, skipped, segment.p_filesz - skipped);
	}
	return (struct reader){ .failed = true };
}

static struct reader read_at_tag(const struct elf_dynamic *dynamic, int64_t tag)
{
	uint64_t address = elf_dynamic_tag(dynamic, tag);

	return address ? read_at(dynamic, address) : (struct reader){ .failed = true };
}

/* libelf deals with the class, the byte order and the alignment. It counts in an int. */
static Elf_Data *convert(const struct elf_dynamic *dynamic, struct reader bytes, Elf_Type type)
{
	if (bytes.failed || !bytes.size)
		return NULL;
	return elf_getdata_rawchunk(dynamic->elf, bytes.data - dynamic->file.data,
				    MIN(bytes.size, INT_MAX), type);
}

static size_t entry_size(const struct elf_dynamic *dynamic, Elf_Type type)
{
	return gelf_fsize(dynamic->elf, type, 1, EV_CURRENT);
}

static void find_strings(struct elf_dynamic *dynamic)
{
	struct reader bytes = read_at_tag(dynamic, DT_STRTAB);
	struct reader strings = reader_slice(&bytes, 0, elf_dynamic_tag(dynamic, DT_STRSZ));

	if (strings.size && strings.data[strings.size - 1] == '\0')
		dynamic->strings = strings;
}

static bool read_entries(struct elf_dynamic *dynamic, uint64_t address)
{
	GElf_Dyn entry;

	dynamic->entries = convert(dynamic, read_at(dynamic, address), ELF_T_DYN);
	for (; gelf_getdyn(dynamic->entries, dynamic->count, &entry); dynamic->count++)
		if (entry.d_tag == DT_NULL) {
			find_strings(dynamic);
			return true;
		}
	return false;
}

bool elf_dynamic_open(struct elf_dynamic *dynamic, Elf *elf, struct reader file)
{
	GElf_Phdr segment;

	*dynamic = (struct elf_dynamic){ .elf = elf, .file = file, .strings.failed = true };
	/* A file of debugging information has the header, but no bytes behind it. */
	for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
		if (segment.p_type == PT_DYNAMIC && segment.p_filesz)
			return read_entries(dynamic, segment.p_vaddr);
	return true;
}

GElf_Dyn elf_dynamic_entry(const struct elf_dynamic *dynamic, int index)
{
	GElf_Dyn entry = { .d_tag = DT_NULL };

	gelf_getdyn(dynamic->entries, index, &entry);
	return entry;
}

uint64_t elf_dynamic_tag(const struct elf_dynamic *dynamic, int64_t tag)
{
	for (int index = dynamic->count; index-- > 0;) {
		GElf_Dyn entry = elf_dynamic_entry(dynamic, index);

		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	}
	return 0;
}

const char *elf_dynamic_string(const struct elf_dynamic *dynamic, uint64_t offset)
{
	return offset < dynamic->strings.size ? (const char *)dynamic->strings.data + offset : NULL;
}

Elf_Data *elf_dynamic_table(const struct elf_dynamic *dynamic, int64_t tag, Elf_Type type,
			    uint64_t count)
{
	struct reader bytes = read_at_tag(dynamic, tag);
	size_t size = entry_size(dynamic, type);

	if (count > INT_MAX / size)
		return NULL;
	return convert(dynamic, reader_slice(&bytes, 0, count * size), type);
}

static uint64_t read_word(const struct elf_dynamic *dynamic, struct reader *bytes)
{
	uint32_t word = reader_u32(bytes);

	return dynamic->file.data[EI_DATA] == ELFDATA2MSB ? bswap_32(word) : word;
}

static bool measure_hash(const struct elf_dynamic *dynamic, struct elf_symbol_sizes *sizes)
{
	if (!elf_dynamic_tag(dynamic, DT_HASH))
		return true;

	struct reader bytes = read_at_tag(dynamic, DT_HASH);
	uint64_t bucket_count = read_word(dynamic, &bytes);
	uint64_t chain_count = read_word(dynamic, &bytes);

	reader_take(&bytes, (bucket_count + chain_count) * sizeof(GElf_Word));
	sizes->count = MAX(sizes->count, chain_count);
	sizes->hash_size = bytes.position;
	return !bytes.failed;
}

/* The table ends with the chain that starts last. A chain's last word is odd. */
static bool measure_gnu_hash(const struct elf_dynamic *dynamic, struct elf_symbol_sizes *sizes)
{
	if (!elf_dynamic_tag(dynamic, DT_GNU_HASH))
		return true;

	struct reader bytes = read_at_tag(dynamic, DT_GNU_HASH);
	uint64_t bucket_count = read_word(dynamic, &bytes);
	uint64_t first_hashed = read_word(dynamic, &bytes);
	uint64_t filter_words = read_word(dynamic, &bytes);
	uint64_t last = 0;

	reader_take(&bytes, sizeof(GElf_Word) + filter_words * entry_size(dynamic, ELF_T_ADDR));
	for (uint64_t bucket = 0; bucket < bucket_count && !bytes.failed; bucket++) {
		uint64_t start = read_word(dynamic, &bytes);

		last = MAX(last, start);
	}
	if (last) {
		if (last < first_hashed)
			return false;
		reader_take(&bytes, (last - first_hashed) * sizeof(GElf_Word));
		while (!(read_word(dynamic, &bytes) & 1) && !bytes.failed)
			last++;
	}
	sizes->count = MAX(sizes->count, MAX(first_hashed, last + 1));
	sizes->gnu_hash_size = bytes.position;
	return !bytes.failed;
}

/* GNU's hash table leaves out imports, which may lie after all that it holds. */
static bool cover_relocations(const struct elf_dynamic *dynamic, int64_t tag, int64_t size_tag,
			      Elf_Type type, uint64_t *symbol_count)
{
	uint64_t count = elf_dynamic_tag(dynamic, size_tag) / entry_size(dynamic, type);

	if (!count || !elf_dynamic_tag(dynamic, tag))
		return true;

	Elf_Data *table = elf_dynamic_table(dynamic, tag, type, count);
	GElf_Rela with_addend;
	GElf_Rel plain;

	for (int index = 0; type == ELF_T_RELA && gelf_getrela(table, index, &with_addend); index++)
		*symbol_count = MAX(*symbol_count, GELF_R_SYM(with_addend.r_info) + 1);
	for (int index = 0; type == ELF_T_REL && gelf_getrel(table, index, &plain); index++)
		*symbol_count = MAX(*symbol_count, GELF_R_SYM(plain.r_info) + 1);
	return table != NULL;
}

/* The loader of x86-64 knows only relocations with addends, whatever the tag says. */
static Elf_Type plt_relocation_type(const struct elf_dynamic *dynamic)
{
	GElf_Ehdr header;
	bool is_x86_64 = gelf_getehdr(dynamic->elf, &header) && header.e_machine == EM_X86_64;

	return !is_x86_64 && elf_dynamic_tag(dynamic, DT_PLTREL) == DT_REL ? ELF_T_REL : ELF_T_RELA;
}

bool elf_dynamic_measure_symbols(const struct elf_dynamic *dynamic, struct elf_symbol_sizes *sizes)
{
	*sizes = (struct elf_symbol_sizes){ .count = 1 };
	return measure_hash(dynamic, sizes) && measure_gnu_hash(dynamic, sizes) &&
	       cover_relocations(dynamic, DT_RELA, DT_RELASZ, ELF_T_RELA, &sizes->count) &&
	       cover_relocations(dynamic, DT_REL, DT_RELSZ, ELF_T_REL, &sizes->count) &&
	       cover_relocations(dynamic, DT_JMPREL, DT_PLTRELSZ, plt_relocation_type(dynamic),
				 &sizes->count);
}

struct version_walk {
	const struct elf_dynamic *dynamic;
	Elf_Data *table;
	struct elf_versions *found;
};

/* Damaged lists may overlap, and would then take for ever but for the limit on indexes. */
static bool add_version(struct version_walk *walk, struct elf_version version, uint64_t end)
{
	walk->found->table_size = MAX(walk->found->table_size, end);
	return LIST_ADD(NULL, walk->found, version) && walk->found->count <= VERSION_INDEX_MASK &&
	       elf_dynamic_string(walk->dynamic, version.name) &&
	       elf_dynamic_string(walk->dynamic, version.library);
}

static bool walk_definitions(struct version_walk *walk)
{
	GElf_Verdef definition;
	GElf_Verdaux name;

	for (uint64_t offset = 0;; offset += definition.vd_next) {
		if (offset > INT_MAX || !gelf_getverdef(walk->table, offset, &definition))
			return false;

		uint64_t names = offset + definition.vd_aux;

		if (names > INT_MAX || !gelf_getverdaux(walk->table, names, &name))
			return false;

		struct elf_version version = { .name = name.vda_name,
					       .hash = definition.vd_hash,
					       .flags = definition.vd_flags,
					       .index = definition.vd_ndx };
		uint64_t end = MAX(offset + sizeof definition,
				   names + MAX(definition.vd_cnt, 1) * sizeof name);

		if (!add_version(walk, version, end))
			return false;
		if (!definition.vd_next)
			return true;
	}
}

static bool walk_library_needs(struct version_walk *walk, uint32_t library, uint64_t offset)
{
	GElf_Vernaux need;

	for (;; offset += need.vna_next) {
		if (offset > INT_MAX || !gelf_getvernaux(walk->table, offset, &need))
			return false;

		struct elf_version version = { .name = need.vna_name,
					       .library = library,
					       .hash = need.vna_hash,
					       .flags = need.vna_flags,
					       .index = need.vna_other };

		if (!add_version(walk, version, offset + sizeof need))
			return false;
		if (!need.vna_next)
			return true;
	}
}

static bool walk_needs(struct version_walk *walk)
{
	GElf_Verneed library;

	for (uint64_t offset = 0;; offset += library.vn_next) {
		if (offset > INT_MAX || !gelf_getverneed(walk->table, offset, &library))
			return false;
		walk->found->table_size = MAX(walk->found->table_size, offset + sizeof library);
		if (library.vn_cnt &&
		    !walk_library_needs(walk, library.vn_file, offset + library.vn_aux))
			return false;
		if (!library.vn_next)
			return true;
	}
}

bool elf_dynamic_versions(const struct elf_dynamic *dynamic, int64_t tag,
			  struct elf_versions *versions)
{
	bool are_needs = tag == DT_VERNEED;
	struct version_walk walk = { .dynamic = dynamic, .found = versions };

	*versions = (struct elf_versions){ 0 };
	if (!elf_dynamic_tag(dynamic, tag))
		return true;
	walk.table =
		convert(dynamic, read_at_tag(dynamic, tag), are_needs ? ELF_T_VNEED : ELF_T_VDEF);
	return are_needs ? walk_needs(&walk) : walk_definitions(&walk);
}
