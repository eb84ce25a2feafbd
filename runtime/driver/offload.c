/*
 * GCC's OpenMP and OpenACC offloading. Such a program names no CUDA library: libgomp loads a
 * plugin, and the plugin loads libcuda. A patched file registers its device code through here, so
 * that the plugin's dlopen can become coclDlopen first. Nothing else in the process is affected:
 * NVIDIA's OpenCL driver may need the real libcuda.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/log.h"
#include "runtime/cudart/export.h"
#include "runtime/memory/memory-model.h"

#define PLUGIN "libgomp-plugin-nvptx.so.1"
#define REGISTER "GOMP_offload_register_ver"

enum {
	DEVICE_NVIDIA_PTX = 5 /* as libgomp numbers them */
};

typedef void register_function(unsigned int version, const void *host_table, int device,
			       const void *device_code);

void *coclDlopen(const char *path, int flags);

struct slot_search {
	const void *slot;
	bool is_read_only;
};

static int check_relro(struct dl_phdr_info *object, size_t size, void *data)
{
	struct slot_search *search = data;
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		/* The loader rounds both ends down. */
		search->is_read_only |=
			segment->p_type == PT_GNU_RELRO &&
			(uintptr_t)search->slot >= start / page * page &&
			(uintptr_t)search->slot < (start + segment->p_memsz) / page * page;
	}
	return search->is_read_only;
}

static bool redirect_slot(uintptr_t address)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	void *page = memory_pointer(address / page_size * page_size);
	uintptr_t *slot = memory_pointer(address);
	struct slot_search search = { .slot = slot };

	dl_iterate_phdr(check_relro, &search);
	if (search.is_read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
		return false;
	*slot = (uintptr_t)coclDlopen;
	return !search.is_read_only || mprotect(page, page_size, PROT_READ) == 0;
}

static uint64_t tag_value(const struct link_map *object, int64_t tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The loader adds the object's base to these only where it can write to them. */
static const void *tag_address(const struct link_map *object, int64_t tag)
{
	uint64_t address = tag_value(object, tag);

	return memory_pointer(address < object->l_addr ? object->l_addr + address : address);
}

/* Returns whether the table had an import of dlopen that now is ours. */
static bool redirect_in_table(const struct link_map *object, int64_t table_tag, int64_t size_tag)
{
	const Elf64_Rela *relocations = tag_address(object, table_tag);
	const Elf64_Sym *symbols = tag_address(object, DT_SYMTAB);
	const char *names = tag_address(object, DT_STRTAB);
	bool redirected = false;

	for (size_t i = 0; i < tag_value(object, size_tag) / sizeof *relocations; i++) {
		const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;

		if (strcmp(name, "dlopen") == 0 || strcmp(name, "coclDlopen") == 0)
			redirected |= redirect_slot(object->l_addr + relocations[i].r_offset);
	}
	return redirected;
}

/* libgomp will ask for it by name, and get the one that is loaded. It stays for good. */
static void *open_plugin(const void *in_libgomp)
{
	char beside[PATH_MAX];
	void *plugin = NULL;
	Dl_info libgomp;

	if (dladdr(in_libgomp, &libgomp)) {
		snprintf(beside, sizeof beside, "%.*s" PLUGIN,
			 (int)(basename(libgomp.dli_fname) - libgomp.dli_fname), libgomp.dli_fname);
		plugin = dlopen(beside, RTLD_LAZY);
	}
	return plugin ? plugin : dlopen(PLUGIN, RTLD_LAZY);
}

static void redirect_plugin(const void *in_libgomp)
{
	void *plugin = open_plugin(in_libgomp);
	struct link_map *object;

	if (!plugin || dlinfo(plugin, RTLD_DI_LINKMAP, &object) != 0) {
		log_problem("offloaded code will run on the host: %s", dlerror());
		return;
	}

	bool in_calls = redirect_in_table(object, DT_JMPREL, DT_PLTRELSZ);
	bool in_data = redirect_in_table(object, DT_RELA, DT_RELASZ);

	if (!in_calls && !in_data && !dlsym(plugin, "coclDlopen"))
		log_problem("%s does not load libcuda with dlopen: patch it too", object->l_name);
}

/* The libgomp of a library that was itself loaded with dlopen is not among the global symbols. */
static void *find_in_libgomp(const void *in_caller)
{
	void *function = dlsym(RTLD_DEFAULT, REGISTER);
	Dl_info caller;

	if (function || !dladdr(in_caller, &caller))
		return function;

	void *handle = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

	if (!handle)
		return NULL;
	function = dlsym(handle, REGISTER);
	dlclose(handle);
	return function;
}

/* Constructors call this, so the loader's lock keeps two calls apart. */
EXPORT(void, coclOffloadRegister,
       (unsigned int version, const void *host_table, int device, const void *device_code))
{
	void *found = find_in_libgomp(device_code);
	register_function *pass_on;

	if (!found) {
		log_problem("offloaded code will run on the host: libgomp has no " REGISTER);
		return;
	}
	if (device == DEVICE_NVIDIA_PTX)
		redirect_plugin(found);
	memcpy(&pass_on, &found, sizeof pass_on);
	pass_on(version, host_table, device, device_code);
}
