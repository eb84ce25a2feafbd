/* A unit's kernels and variables, and the host stubs that launch a kernel which it lacks. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "inventory/unit-reading.h"
#include "symbols/demangle.h"

#define STUB_MARK "__device_stub__"

static void add_target(struct unit_reading *reading, struct unit_targets *targets,
		       const char *target)
{
	size_t place = 0;

	while (place < targets->count && strverscmp(targets->items[place], target) < 0)
		place++;
	if (place < targets->count && strcmp(targets->items[place], target) == 0)
		return;
	LIST_ADD(reading->arena, targets, NULL);
	for (size_t i = targets->count - 1; i > place; i--)
		targets->items[i] = targets->items[i - 1];
	targets->items[place] = unit_keep(reading, target);
}

/* PLACES gives, for each name in SYMBOLS, its index. A new symbol has only its name. */
static struct unit_symbol *find_or_add(struct unit_reading *reading, struct unit_symbols *symbols,
				       struct map *places, const char *name)
{
	void **slot = map_name_slot(reading->arena, places, name);

	if (!*slot) {
		*slot = arena_copy(reading->arena, &symbols->count, sizeof symbols->count);
		LIST_ADD(reading->arena, symbols,
			 (struct unit_symbol){ .name = unit_keep(reading, name) });
	}
	return &symbols->items[*(uint32_t *)*slot];
}

static void sort_symbols(struct unit_symbols *symbols)
{
	if (symbols->count)
		qsort(symbols->items, symbols->count, sizeof *symbols->items, unit_compare_names);
}

static void read_symbols(struct unit_reading *reading, enum device_symbol_kind kind,
			 struct unit_symbols *symbols)
{
	struct map places = { 0 };

	for (size_t i = reading->first_entry; i < reading->end_entry; i++) {
		const struct fatbin_entry *entry = &reading->input.entries.items[i].entry;
		struct entry_names names = entry_names_of(entry);

		FOR_EACH (defined, &reading->symbols[i]) {
			if (defined.kind != kind)
				continue;

			struct unit_symbol *symbol =
				find_or_add(reading, symbols, &places, defined.name);

			if (!symbol->demangled)
				symbol->demangled =
					unit_keep(reading, demangle(&reading->scratch, defined.name,
								    DEMANGLE_FULL));
			add_target(reading,
				   entry->kind == FATBIN_PTX ? &symbol->ptx : &symbol->cubin,
				   names.target);
		}
	}
	sort_symbols(symbols);
}

/*
 * nvcc names a stub with the mark and then the kernel's mangled name, as one C++ identifier:
 * _Z24__device_stub__Z4fillPiPi launches _Z4fillPi. Returns NULL for any other name.
 */
static const char *kernel_of_nvcc_stub(struct arena *arena, const char *name, const char *mark)
{
	const char *digits = name + strcspn(name, "0123456789");
	const size_t skipped = strlen(STUB_MARK) - 1;
	char *end;
	unsigned long length = strtoul(digits, &end, 10);

	if (end != mark || length <= skipped || length > strlen(mark) || mark[skipped + 1] != 'Z')
		return NULL;

	const char *mangled = arena_copy(arena, mark + skipped, length - skipped);
	const char *readable = mangled ? demangle(arena, mangled, DEMANGLE_FULL) : NULL;

	return readable == mangled ? NULL : readable;
}

/* clang puts the mark before the kernel's own name: ns::__device_stub__fill(int*). */
static const char *kernel_of_clang_stub(struct arena *arena, const char *name)
{
	const char *readable = demangle(arena, name, DEMANGLE_FULL);
	char *kernel = arena_copy(arena, readable, strlen(readable));
	char *mark = kernel ? strstr(kernel, STUB_MARK) : NULL;

	if (!mark)
		return NULL;
	memmove(mark, mark + strlen(STUB_MARK), strlen(mark) - strlen(STUB_MARK) + 1);
	return kernel;
}

/*
 * The demangled name of the kernel that the symbol launches, or NULL if it is no stub. That leaves
 * out the parts of a stub, such as its .cold half, and nvcc's __wrapper__device_stub_NAME.
 */
static const char *kernel_of_stub(struct arena *arena, const struct symbol *symbol)
{
	const char *mark = strstr(symbol->name, STUB_MARK);

	if (!mark || symbol->type != STT_FUNC || symbol->place != PLACE_SECTION ||
	    strchr(symbol->name, '.') || strstr(symbol->name, "__wrapper__device_stub_"))
		return NULL;
	if (mark[strlen(STUB_MARK)] == 'Z') {
		const char *kernel = kernel_of_nvcc_stub(arena, symbol->name, mark);

		if (kernel || strstr(mark, STUB_MARK "ZN"))
			return kernel;
	}
	return kernel_of_clang_stub(arena, symbol->name);
}

/* With -rdc=true, a static kernel's name is __nv_static_, a hash, and then its mangled name. */
static struct map index_kernels(struct unit_reading *reading)
{
	struct map index = { 0 };

	FOR_EACH (kernel, &reading->unit.kernels) {
		*map_name_slot(reading->arena, &index, kernel.name) = reading;
		for (const char *at = kernel.name; (at = strstr(at, "_Z")); at++)
			*map_name_slot(reading->arena, &index,
				       demangle(&reading->scratch, at, DEMANGLE_FULL)) = reading;
	}
	return index;
}

/* nvcc mangles the name in the stub even of an extern "C" kernel. */
static bool has_kernel(const struct map *index, const char *kernel)
{
	const char *end = kernel + strcspn(kernel, "(");
	const char *colon = memrchr(kernel, ':', end - kernel);
	const char *start = colon ? colon + 1 : kernel;

	return map_get_name(index, kernel) || map_get(index, start, end - start);
}

static bool all_kernels_are_known(const struct unit_reading *reading)
{
	for (size_t i = reading->first_entry; i < reading->end_entry; i++)
		if (!reading->symbols[i].known)
			return false;
	return true;
}

static void read_orphan_stubs(struct unit_reading *reading, struct unit_symbols *stubs)
{
	struct map index = index_kernels(reading);
	struct map places = { 0 };

	for (size_t i = 0; i < reading->object.symbol_count; i++) {
		const struct symbol *symbol = &reading->object.symbols[i];
		const char *kernel = kernel_of_stub(&reading->scratch, symbol);

		if (kernel && !has_kernel(&index, kernel))
			find_or_add(reading, stubs, &places, symbol->name)->demangled =
				unit_keep(reading, kernel);
	}
	sort_symbols(stubs);
}

void unit_read_device_symbols(struct unit_reading *reading)
{
	read_symbols(reading, DEVICE_KERNEL, &reading->unit.kernels);
	read_symbols(reading, DEVICE_VARIABLE, &reading->unit.variables);
	if (all_kernels_are_known(reading))
		read_orphan_stubs(reading, &reading->unit.stubs);
}
