#include "runtime/opencl/loaded.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/macros.h"

struct library {
	uintptr_t base;
	/* The pages that the loader protects once it has relocated them. */
	uintptr_t protected_start;
	uintptr_t protected_end;
	Elf64_Dyn *dynamic[DT_NUM]; /* by tag, or NULL */
};

struct rebinding {
	const struct import *imports;
	size_t count;
	size_t changed;
	bool failed;
};

static uintptr_t page_of(uintptr_t address)
{
	return address - address % sysconf(_SC_PAGESIZE);
}

static void read_dynamic(struct library *library, Elf64_Dyn *entry)
{
	for (; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag < DT_NUM)
			library->dynamic[entry->d_tag] = entry;
}

struct search {
	uintptr_t address;
	struct dl_phdr_info *found;
};

static int take_if_holder(struct dl_phdr_info *loaded, size_t size UNUSED, void *argument)
{
	const struct search *search = argument;

	for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &loaded->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    search->address - (loaded->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
			*search->found = *loaded;
			return true;
		}
	}
	return false;
}

struct dl_phdr_info loaded_find(const void *address)
{
	struct dl_phdr_info found = { .dlpi_name = "" };

	dl_iterate_phdr(take_if_holder, &(struct search){ (uintptr_t)address, &found });
	return found;
}

static struct library find_library(const void *address)
{
	struct dl_phdr_info loaded = loaded_find(address);
	struct library library = { .base = loaded.dlpi_addr };

	for (size_t i = 0; i < loaded.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &loaded.dlpi_phdr[i];
		uintptr_t start = library.base + segment->p_vaddr;

		if (segment->p_type == PT_DYNAMIC) {
			read_dynamic(&library, (Elf64_Dyn *)start);
		} else if (segment->p_type == PT_GNU_RELRO) {
			library.protected_start = page_of(start);
			library.protected_end = page_of(start + segment->p_memsz);
		}
	}
	return library;
}

static uintptr_t value_of(const struct library *library, int tag)
{
	return library->dynamic[tag] ? library->dynamic[tag]->d_un.d_val : 0;
}

/* The loader adds the base to these only where it can write to them. */
static const void *table_of(const struct library *library, int tag)
{
	uintptr_t address = value_of(library, tag);

	return (const void *)(address < library->base ? library->base + address : address);
}

static bool store(const struct library *library, uintptr_t slot, uintptr_t value)
{
	bool is_protected = slot >= library->protected_start && slot < library->protected_end;
	void *page = (void *)page_of(slot);

	if (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
		return false;
	*(uintptr_t *)slot = value;
	return !is_protected || mprotect(page, 1, PROT_READ) == 0;
}

/* NULL if the relocation binds no function. */
static const char *imported_name(const struct library *library, const Elf64_Rela *relocation)
{
	const Elf64_Sym *symbols = table_of(library, DT_SYMTAB);
	const char *names = table_of(library, DT_STRTAB);
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

	if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
		return NULL;
	return names + symbols[ELF64_R_SYM(relocation->r_info)].st_name;
}

static void rebind(struct rebinding *rebinding, const struct library *library,
		   const Elf64_Rela *relocation)
{
	const char *name = imported_name(library, relocation);

	for (size_t i = 0; name && i < rebinding->count; i++) {
		if (strcmp(name, rebinding->imports[i].name) != 0)
			continue;
		if (store(library, library->base + relocation->r_offset,
			  (uintptr_t)rebinding->imports[i].function))
			rebinding->changed++;
		else
			rebinding->failed = true;
	}
}

static void rebind_table(struct rebinding *rebinding, const struct library *library, int table_tag,
			 int size_tag)
{
	const Elf64_Rela *table = table_of(library, table_tag);

	for (size_t i = 0; i < value_of(library, size_tag) / sizeof *table; i++)
		rebind(rebinding, library, &table[i]);
}

bool loaded_rebind(const void *address, const struct import *imports, size_t count)
{
	struct rebinding rebinding = { .imports = imports, .count = count };
	struct library library = find_library(address);

	rebind_table(&rebinding, &library, DT_JMPREL, DT_PLTRELSZ);
	rebind_table(&rebinding, &library, DT_RELA, DT_RELASZ);
	return rebinding.changed && !rebinding.failed;
}

static bool table_imports(const struct library *library, int table_tag, int size_tag,
			  const char *prefix)
{
	const Elf64_Rela *table = table_of(library, table_tag);

	for (size_t i = 0; i < value_of(library, size_tag) / sizeof *table; i++) {
		const char *name = imported_name(library, &table[i]);

		if (name && strncmp(name, prefix, strlen(prefix)) == 0)
			return true;
	}
	return false;
}

bool loaded_imports(const void *address, const char *prefix)
{
	struct library library = find_library(address);

	return table_imports(&library, DT_JMPREL, DT_PLTRELSZ, prefix) ||
	       table_imports(&library, DT_RELA, DT_RELASZ, prefix);
}

void loaded_cancel_destructors(const void *address)
{
	struct library library = find_library(address);

	if (library.dynamic[DT_FINI_ARRAYSZ])
		store(&library, (uintptr_t)&library.dynamic[DT_FINI_ARRAYSZ]->d_un, 0);
}
