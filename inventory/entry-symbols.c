#include "inventory/entry-symbols.h"

#include <errno.h>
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

/* The compiler's own symbols, such as $str and .nv.reservedSmem.cap, are left out. */
static void collect(const struct device_symbol *found, void *context)
{
	struct entry_symbols *symbols = context;
	struct device_symbol symbol = *found;

	if (!*symbol.name || *symbol.name == '$' || *symbol.name == '.')
		return;
	symbol.name = arena_copy(&symbols->arena, symbol.name, strlen(symbol.name));
	symbols->failed |= !symbol.name;
	LIST_ADD(NULL, symbols, symbol);
}

static bool collect_ptx(struct entry_symbols *symbols, const char *text, size_t size,
			struct error *error)
{
	struct ptx_module *module = ptx_module_open("PTX", text, size, error);

	if (!module)
		return false;

	const struct module_layout *layout = ptx_module_layout(module);

	for (uint32_t i = 0; i < layout->kernel_count; i++)
		collect(&(struct device_symbol){ layout->kernels[i].name, DEVICE_KERNEL, 0 },
			symbols);
	for (uint32_t i = 0; i < layout->variable_count; i++)
		collect(&(struct device_symbol){ layout->variables[i].name, DEVICE_VARIABLE,
						 layout->variables[i].size },
			symbols);
	ptx_module_close(module);
	return true;
}

static bool collect_entry(struct entry_symbols *symbols, const struct fatbin_entry *entry,
			  struct error *error)
{
	char *data;
	size_t size;
	enum fatbin_status status = fatbin_entry_read(entry, &data, &size);

	if (status != FATBIN_OK)
		return error_set(error, NULL, 0, "%s", fatbin_status_text(status));

	bool done = entry->kind == FATBIN_PTX
			    ? collect_ptx(symbols, data, size, error)
			    : cubin_visit_symbols(data, size, collect, symbols) ||
				      error_set(error, NULL, 0, "the cubin is damaged");

	free(data);
	return done && (!symbols->failed || error_set(error, NULL, ENOMEM, "cannot read"));
}

static void read_entry(size_t index, void *context)
{
	const struct reading *reading = context;
	const struct input_entry *entry = &reading->input->entries.items[index];
	struct entry_symbols *result = &reading->all[index];
	struct error error;

	if (!entry->selected ||
	    (entry->entry.kind != FATBIN_PTX && entry->entry.kind != FATBIN_CUBIN))
		return;
	result->known = collect_entry(result, &entry->entry, &error);
	if (result->known)
		return;
	result->count = 0;
	result->problem = arena_copy(&result->arena, error.text, strlen(error.text));
	if (!result->problem)
		result->problem = fatbin_status_text(FATBIN_NO_MEMORY);
}

struct entry_symbols *entry_symbols_read(struct fatbin_input *input, struct error *error)
{
	if (!fatbin_input_may_expand(input, error))
		return NULL;

	struct reading reading = { input, calloc(input->entries.count + 1, sizeof *reading.all) };

	if (!reading.all) {
		error_set(error, input->path, ENOMEM, "cannot read");
		return NULL;
	}
	parallel_for(input->entries.count, THREAD_LIMIT, read_entry, &reading);
	for (size_t i = 0; i < input->entries.count; i++) {
		if (!reading.all[i].problem)
			continue;
		entry_error(input, &input->entries.items[i], reading.all[i].problem, error);
		fatbin_input_lose(input, error);
	}
	return reading.all;
}

void entry_symbols_release(struct entry_symbols *all, const struct fatbin_input *input)
{
	for (size_t i = 0; all && i < input->entries.count; i++) {
		free(all[i].items);
		arena_release(&all[i].arena);
	}
	free(all);
}
