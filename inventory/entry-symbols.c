#include "inventory/entry-symbols.h"

#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "lib/parallel.h"
#include "translate/translate.h"

/* Each thread holds a decompressed entry. */
#define THREAD_LIMIT 16

struct reading {
	const struct fatbin_input *input;
	struct entry_symbols *all;
};

struct collection {
	struct buffer symbols; /* of struct device_symbol */
	struct arena *names;
};

const char *device_symbol_kind_name(enum device_symbol_kind kind)
{
	static const char *const names[] = {
		[DEVICE_KERNEL] = "kernel",
		[DEVICE_FUNCTION] = "function",
		[DEVICE_VARIABLE] = "variable",
	};

	return names[kind];
}

/* The compiler's own symbols, such as $str and .nv.reservedSmem.cap, are left out. */
static void collect(struct collection *collection, const char *name, enum device_symbol_kind kind,
		    uint64_t size)
{
	if (!*name || *name == '$' || *name == '.')
		return;

	struct device_symbol symbol = { arena_copy(collection->names, name, strlen(name)), kind,
					size };

	if (symbol.name)
		buffer_add(&collection->symbols, &symbol, sizeof symbol);
	else
		collection->symbols.failed = true;
}

static bool collect_ptx(struct collection *collection, const char *text, size_t size,
			struct error *error)
{
	struct ptx_module *module = ptx_module_open("PTX", text, size, error);

	if (!module)
		return false;

	const struct module_layout *layout = ptx_module_layout(module);

	for (uint32_t i = 0; i < layout->kernel_count; i++)
		collect(collection, layout->kernels[i].name, DEVICE_KERNEL, 0);
	for (uint32_t i = 0; i < layout->variable_count; i++)
		collect(collection, layout->variables[i].name, DEVICE_VARIABLE,
			layout->variables[i].size);
	ptx_module_close(module);
	return true;
}

/* Shared memory and the kernels' parameters have symbols too, in sections of other names. */
static bool holds_variables(Elf *cubin, size_t section)
{
	static const char *const holders[] = { ".nv.global", ".nv.global.init", ".nv.constant3" };
	const char *name = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(cubin, &names) == 0 &&
	    gelf_getshdr(elf_getscn(cubin, section), &header))
		name = elf_strptr(cubin, names, header.sh_name);
	for (size_t i = 0; name && i < ARRAY_SIZE(holders); i++)
		if (strcmp(name, holders[i]) == 0)
			return true;
	return false;
}

static bool collect_table(struct collection *collection, Elf *cubin, Elf_Scn *table, size_t names)
{
	Elf_Data *symbols = elf_getdata(table, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(cubin, names, symbol.st_name);

		if (!name)
			return false;
		if (symbol.st_shndx == SHN_UNDEF)
			continue;
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			collect(collection, name,
				symbol.st_other & STO_CUDA_ENTRY ? DEVICE_KERNEL : DEVICE_FUNCTION,
				symbol.st_size);
		else if (holds_variables(cubin, symbol.st_shndx))
			collect(collection, name, DEVICE_VARIABLE, symbol.st_size);
	}
	return symbols;
}

static bool collect_cubin(struct collection *collection, char *data, size_t size,
			  struct error *error)
{
	Elf *cubin = elf_memory(data, size);
	bool sound = elf_nextscn(cubin, NULL);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; sound && (section = elf_nextscn(cubin, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			sound = collect_table(collection, cubin, section, header.sh_link);
	elf_end(cubin);
	return sound || error_set(error, NULL, 0, "the cubin is damaged");
}

static bool collect_entry(struct collection *collection, const struct fatbin_entry *entry,
			  struct error *error)
{
	char *data;
	size_t size;
	enum fatbin_status status = fatbin_entry_read(entry, &data, &size);

	if (status != FATBIN_OK)
		return error_set(error, NULL, 0, "%s", fatbin_status_text(status));

	bool done = entry->kind == FATBIN_PTX ? collect_ptx(collection, data, size, error)
					      : collect_cubin(collection, data, size, error);

	free(data);
	return done &&
	       (!collection->symbols.failed || error_set(error, NULL, ENOMEM, "cannot read"));
}

static void read_entry(size_t index, void *context)
{
	const struct reading *reading = context;
	const struct input_entry *entry = &reading->input->entries[index];
	struct entry_symbols *result = &reading->all[index];
	struct collection collection = { .names = &result->arena };
	struct error error;

	if (!entry->selected ||
	    (entry->entry.kind != FATBIN_PTX && entry->entry.kind != FATBIN_CUBIN))
		return;
	result->known = collect_entry(&collection, &entry->entry, &error);
	result->symbols = (struct device_symbol *)collection.symbols.data;
	if (result->known) {
		result->count = collection.symbols.size / sizeof *result->symbols;
		return;
	}
	result->problem = arena_copy(&result->arena, error.text, strlen(error.text));
	if (!result->problem)
		result->problem = fatbin_status_text(FATBIN_NO_MEMORY);
}

struct entry_symbols *device_symbols_read(struct fatbin_input *input)
{
	if (!fatbin_input_may_expand(input))
		return NULL;

	struct reading reading = { input, calloc(input->entry_count + 1, sizeof *reading.all) };
	struct error error;

	if (!reading.all) {
		error_set(&error, input->path, ENOMEM, "cannot read");
		cli_fail(&error);
		return NULL;
	}
	elf_version(EV_CURRENT);
	parallel_for(input->entry_count, THREAD_LIMIT, read_entry, &reading);
	for (size_t i = 0; i < input->entry_count; i++) {
		if (!reading.all[i].problem)
			continue;
		entry_error(input, &input->entries[i], reading.all[i].problem, &error);
		cli_fail(&error);
		input->incomplete = true;
	}
	return reading.all;
}

void device_symbols_release(struct entry_symbols *all, const struct fatbin_input *input)
{
	for (size_t i = 0; all && i < input->entry_count; i++) {
		free(all[i].symbols);
		arena_release(&all[i].arena);
	}
	free(all);
}
