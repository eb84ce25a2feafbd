/* A unit's kernels and variables, and the host stubs that launch a kernel which it lacks. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "tools/nm/cuda-report.h"

#define STUB_MARK "__device_stub__"

static bool add_target(json_t *targets, const char *target)
{
	size_t place = 0;

	for (; place < json_array_size(targets); place++) {
		int order = strverscmp(target, json_string_value(json_array_get(targets, place)));

		if (order == 0)
			return true;
		if (order < 0)
			break;
	}
	return json_array_insert_new(targets, place, json_string(target)) == 0;
}

static json_t *describe_name(struct arena *arena, const char *name)
{
	return json_pack("{so so s[] s[]}", "name", cli_json_text(name), "demangled",
			 cli_json_text(demangle(arena, name, DEMANGLE_FULL)), "ptx", "cubin");
}

json_t *unit_device_symbols(struct unit *unit, enum device_symbol_kind kind)
{
	json_t *found = json_object();

	for (size_t i = unit->first_entry; i < unit->end_entry; i++) {
		struct entry_names names = entry_names_of(&unit->input->entries[i].entry);

		for (size_t j = 0; j < unit->symbols[i].count; j++) {
			const struct device_symbol *symbol = &unit->symbols[i].symbols[j];

			if (symbol->kind != kind)
				continue;
			if (!json_object_get(found, symbol->name))
				cli_json_set(&found, symbol->name,
					     describe_name(&unit->arena, symbol->name));
			if (!add_target(json_object_get(json_object_get(found, symbol->name),
							names.kind),
					names.target)) {
				json_decref(found);
				return NULL;
			}
		}
	}
	return values_by_key(found);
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
static json_t *index_kernels(struct arena *arena, const json_t *kernels)
{
	json_t *index = json_object();

	for (size_t i = 0; i < json_array_size(kernels); i++) {
		const char *name = cli_json_field(json_array_get(kernels, i), "name");

		cli_json_set(&index, name, json_true());
		for (const char *at = name; (at = strstr(at, "_Z")); at++)
			cli_json_set(&index, demangle(arena, at, DEMANGLE_FULL), json_true());
	}
	return index;
}

/* nvcc mangles the name in the stub even of an extern "C" kernel. */
static bool has_kernel(const json_t *index, const char *kernel)
{
	const char *end = kernel + strcspn(kernel, "(");
	const char *colon = memrchr(kernel, ':', end - kernel);
	const char *start = colon ? colon + 1 : kernel;

	return json_object_get(index, kernel) || json_object_getn(index, start, end - start);
}

static bool all_kernels_are_known(const struct unit *unit)
{
	for (size_t i = unit->first_entry; i < unit->end_entry; i++)
		if (!unit->symbols[i].known)
			return false;
	return true;
}

json_t *unit_orphan_stubs(struct unit *unit, const json_t *kernels)
{
	if (!all_kernels_are_known(unit))
		return json_array();

	json_t *index = index_kernels(&unit->arena, kernels);
	json_t *stubs = index ? json_object() : NULL;

	for (size_t i = 0; i < unit->object.symbol_count; i++) {
		const struct symbol *symbol = &unit->object.symbols[i];
		const char *kernel = kernel_of_stub(&unit->arena, symbol);

		if (kernel && !has_kernel(index, kernel))
			cli_json_set(&stubs, symbol->name,
				     json_pack("{so so}", "name", cli_json_text(symbol->name),
					       "demangled", cli_json_text(kernel)));
	}
	json_decref(index);
	return values_by_key(stubs);
}
