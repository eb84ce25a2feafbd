#include "tools/nm/cuda-report.h"

#include <stdlib.h>
#include <string.h>

void unit_fail(struct unit *unit, const struct error *error)
{
	cli_fail(error);
	unit->input->incomplete = true;
}

static int compare_keys(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

json_t *values_by_key(json_t *object)
{
	const char **keys = object ? calloc(json_object_size(object) + 1, sizeof *keys) : NULL;
	json_t *values = keys ? json_array() : NULL;
	size_t count = 0;

	if (values) {
		for (void *at = json_object_iter(object); at;
		     at = json_object_iter_next(object, at))
			keys[count++] = json_object_iter_key(at);
		qsort(keys, count, sizeof *keys, compare_keys);
	}
	for (size_t i = 0; i < count; i++)
		cli_json_append(&values, json_incref(json_object_get(object, keys[i])));
	free(keys);
	json_decref(object);
	return values;
}

static json_t *describe_unit(struct unit *unit)
{
	struct error error;

	if (member_is_elf(unit->member) &&
	    !object_read_elf(&unit->object, unit->member, TABLE_STATIC, &unit->arena, &error)) {
		unit_fail(unit, &error);
		unit->object = (struct object){ 0 };
	}

	json_t *functions = unit_functions(unit);
	json_t *kernels = unit_device_symbols(unit, DEVICE_KERNEL);
	json_t *stubs = unit_orphan_stubs(unit, kernels);

	/* clang-format off */
	return json_pack("{so so? so so so so}",
			 "file", cli_json_text(unit->input->path),
			 "member", cli_json_text(unit->member->name),
			 "functions", functions,
			 "kernels", kernels,
			 "variables", unit_device_symbols(unit, DEVICE_VARIABLE),
			 "stubs_without_code", stubs);
	/* clang-format on */
}

static size_t count_of(const json_t *unit, const char *part)
{
	return json_array_size(json_object_get(unit, part));
}

static bool is_empty(const json_t *unit)
{
	return !count_of(unit, "functions") && !count_of(unit, "kernels") &&
	       !count_of(unit, "variables") && !count_of(unit, "stubs_without_code");
}

/* Members with no CUDA are left out. */
static void describe_members(json_t **units, struct fatbin_input *input,
			     const struct entry_symbols *symbols)
{
	size_t next = 0;

	for (size_t i = 0; i < input->file.member_count; i++) {
		if (input->unreadable[i])
			continue;

		struct unit unit = { .input = input,
				     .member = &input->file.members[i],
				     .symbols = symbols,
				     .first_entry = next };

		while (next < input->entry_count &&
		       input->containers[input->entries[next].container].member == unit.member)
			next++;
		unit.end_entry = next;

		json_t *description = describe_unit(&unit);

		if (description && unit.member->name && is_empty(description))
			json_decref(description);
		else
			cli_json_append(units, description);
		arena_release(&unit.arena);
	}
}

static bool describe_file(json_t **units, const char *path)
{
	struct fatbin_input input;

	if (!fatbin_input_open(&input, path))
		return false;

	struct entry_symbols *symbols = device_symbols_read(&input);

	if (symbols)
		describe_members(units, &input, symbols);

	bool complete = symbols && !input.incomplete;

	device_symbols_release(symbols, &input);
	fatbin_input_close(&input);
	return complete;
}

static void print_function(const json_t *function)
{
	const char *equivalent = cli_json_field(function, "equivalent");

	printf("  %-8s  %-11s  %-8s  ", "function", cli_json_field(function, "support"),
	       cli_json_field(function, "linkage"));
	cli_print_text(stdout, cli_json_field(function, "name"));
	if (equivalent)
		printf(" -> %s in %s", equivalent, cli_json_field(function, "library"));
	putchar('\n');
}

static void print_targets(const json_t *symbol, const char *kind)
{
	const json_t *targets = json_object_get(symbol, kind);

	if (json_array_size(targets))
		printf("  %s:", kind);
	for (size_t i = 0; i < json_array_size(targets); i++)
		printf("%s%s", i ? "," : "", json_string_value(json_array_get(targets, i)));
}

static void print_symbols(const json_t *unit, const char *part, const char *label,
			  const char *remark)
{
	for (size_t i = 0; i < count_of(unit, part); i++) {
		const json_t *symbol = json_array_get(json_object_get(unit, part), i);

		printf("  %-8s  ", label);
		cli_print_text(stdout, cli_json_field(symbol, "demangled"));
		print_targets(symbol, "ptx");
		print_targets(symbol, "cubin");
		puts(remark);
	}
}

static void print_unit(const json_t *unit)
{
	const char *member = cli_json_field(unit, "member");

	cli_print_text(stdout, cli_json_field(unit, "file"));
	if (member) {
		putchar('(');
		cli_print_text(stdout, member);
		putchar(')');
	}
	puts(is_empty(unit) ? ": no CUDA symbols" : ":");
	for (size_t i = 0; i < count_of(unit, "functions"); i++)
		print_function(json_array_get(json_object_get(unit, "functions"), i));
	print_symbols(unit, "kernels", "kernel", "");
	print_symbols(unit, "variables", "variable", "");
	print_symbols(unit, "stubs_without_code", "stub", "  has no device code");
}

static bool has_findings(const json_t *unit)
{
	const json_t *functions = json_object_get(unit, "functions");

	for (size_t i = 0; i < json_array_size(functions); i++)
		if (strcmp(cli_json_field(json_array_get(functions, i), "support"),
			   "unsupported") == 0)
			return true;
	return count_of(unit, "stubs_without_code");
}

enum exit_status cuda_report(char *const *paths, size_t count, bool json)
{
	enum exit_status status = STATUS_DONE;
	json_t *units = json_array();

	/* The module has its own copy of tools/common/cli.c. */
	cli_start("cocl-nm", (char *[]){ NULL });
	for (size_t i = 0; i < count; i++)
		if (!describe_file(&units, paths[i]))
			status = STATUS_FAILED;
	for (size_t i = 0; i < json_array_size(units); i++) {
		if (status == STATUS_DONE && has_findings(json_array_get(units, i)))
			status = STATUS_FINDINGS;
		if (!json)
			print_unit(json_array_get(units, i));
	}
	if (json || !units)
		return cli_print_json(json_pack("{so}", "files", units)) == STATUS_DONE
			       ? status
			       : STATUS_FAILED;
	json_decref(units);
	return status;
}
