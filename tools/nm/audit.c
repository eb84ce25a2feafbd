/* cocl-nm --audit, and its JSON. */
#include "tools/nm/audit.h"

#include "symbols/demangle.h"
#include "tools/nm/commands.h"

static json_t *demangled(const char *name)
{
	struct arena arena = { 0 };
	json_t *value = cli_json_text(demangle(&arena, name, DEMANGLE_FULL));

	arena_release(&arena);
	return value;
}

static json_t *describe_undefined(const void *item)
{
	const struct undefined_symbol *symbol = item;

	/* clang-format off */
	return json_pack(
		"{so so so sI so?}",
		"name", cli_json_text(symbol->name),
		"demangled", demangled(symbol->name),
		"first_needed_by", cli_json_text(symbol->first_needer),
		"needer_count", (json_int_t)symbol->needer_count,
		"library", cli_json_text(symbol->library ? symbol->library->flag : NULL));
	/* clang-format on */
}

static json_t *describe_library(const void *item)
{
	const struct system_library *library = *(struct system_library *const *)item;

	/* clang-format off */
	return json_pack(
		"{so so sI sb}",
		"flag", cli_json_text(library->flag),
		"path", cli_json_text(library->path),
		"symbol_count", (json_int_t)library->symbol_count,
		"implicit", library->is_implicit);
	/* clang-format on */
}

static json_t *describe_duplicate(const void *item)
{
	const struct duplicate *duplicate = item;

	/* clang-format off */
	return json_pack(
		"{so so so}",
		"name", cli_json_text(duplicate->name),
		"demangled", demangled(duplicate->name),
		"defined_by", nm_json_texts(duplicate->definers.items, duplicate->definers.count));
	/* clang-format on */
}

static json_t *describe_dependency(const void *item)
{
	const struct dependency *dependency = item;

	/* clang-format off */
	return json_pack(
		"{so so sI so sb}",
		"from", cli_json_text(dependency->from),
		"to", cli_json_text(dependency->to),
		"symbol_count", (json_int_t)dependency->symbol_count,
		"example", cli_json_text(dependency->example),
		"in_cycle", dependency->is_in_cycle);
	/* clang-format on */
}

static json_t *describe_cycle(const void *item)
{
	const struct words *cycle = item;

	return nm_json_texts(cycle->items, cycle->count);
}

static json_t *describe_variant(const void *item)
{
	const struct mix_variant *variant = item;

	/* clang-format off */
	return json_pack(
		"{ss sI so so?}",
		"value", variant->value,
		"count", (json_int_t)variant->count,
		"example", cli_json_text(variant->example),
		"symbol", cli_json_text(variant->evidence));
	/* clang-format on */
}

static json_t *describe_non_pic(const void *item)
{
	const struct non_pic_member *member = item;

	/* clang-format off */
	return json_pack(
		"{so sb ss so}",
		"member", cli_json_text(member->label),
		"pie", member->evidence.position == POSITION_EXECUTABLE,
		"relocation", member->evidence.relocation,
		"symbol", cli_json_text(member->evidence.symbol));
	/* clang-format on */
}

static json_t *describe_index_fault(const void *item)
{
	const struct index_fault *fault = item;

	return json_pack("{so so?}", "file", cli_json_text(fault->file), "left_out",
			 cli_json_text(fault->left_out));
}

static json_t *describe_each(const void *items, size_t count, size_t item_size,
			     json_t *(*describe)(const void *item))
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		cli_json_append(&list, describe((const char *)items + i * item_size));
	return list;
}

#define DESCRIBE_EACH(items, count, describe) describe_each(items, count, sizeof *(items), describe)

static json_t *describe_mixes(const struct audit *audit)
{
	static const char *const keys[MIX_KIND_COUNT] = {
		[MIX_MACHINE] = "machine",
		[MIX_CXX_ABI] = "cxx-abi",
		[MIX_RTTI] = "rtti",
		[MIX_LLVM_VERSION] = "llvm-version",
		[MIX_LLVM_CHECKS] = "llvm-abi-checks",
	};
	json_t *list = json_array();

	for (size_t kind = 0; kind < MIX_KIND_COUNT; kind++) {
		const struct mix *mix = &audit->mixes[kind];

		if (mix->variant_count < 2)
			continue;
		json_t *variants =
			DESCRIBE_EACH(mix->variants, mix->variant_count, describe_variant);
		cli_json_append(&list,
				json_pack("{ss so}", "kind", keys[kind], "variants", variants));
	}
	return list;
}

static json_t *describe_audit(const struct audit *audit)
{
	/* clang-format off */
	return json_pack(
		"{so so so so so so so so so so so}",
		"files", nm_json_texts(audit->files.items, audit->files.count),
		"undefined", DESCRIBE_EACH(audit->undefined.items, audit->undefined.count, describe_undefined),
		"libraries", DESCRIBE_EACH(audit->libraries.items, audit->libraries.count, describe_library),
		"duplicates", DESCRIBE_EACH(audit->duplicates.items, audit->duplicates.count, describe_duplicate),
		"dependencies", DESCRIBE_EACH(audit->dependencies.items, audit->dependencies.count, describe_dependency),
		"cycles", DESCRIBE_EACH(audit->cycles.items, audit->cycles.count, describe_cycle),
		"link_order", nm_json_texts(audit->order.items, audit->order.count),
		"mixed", describe_mixes(audit),
		"non_pic", DESCRIBE_EACH(audit->non_pic.items, audit->non_pic.count, describe_non_pic),
		"missing_index", DESCRIBE_EACH(audit->index_faults.items, audit->index_faults.count, describe_index_fault),
		"errors", nm_json_texts(audit->errors.items, audit->errors.count));
	/* clang-format on */
}

static enum exit_status print_audit(const struct audit *audit, const struct nm_options *options)
{
	nm_print_errors(audit->errors.items, audit->errors.count);
	if (options->json && cli_print_json(describe_audit(audit)) != STATUS_DONE)
		return STATUS_FAILED;
	if (options->dot)
		print_audit_dot(audit);
	else if (!options->json && (audit->member_count > 0 || audit->errors.count == 0))
		print_audit_text(audit);
	if (audit->errors.count > 0)
		return STATUS_FAILED;
	return audit_has_findings(audit) ? STATUS_FINDINGS : STATUS_DONE;
}

enum exit_status nm_audit(const struct nm_options *options)
{
	struct audit_request request = { options->paths, options->path_count,
					 options->library_folders, options->library_folder_count };
	struct audit audit;
	struct error error;
	bool ok = audit_run(&audit, &request, &error);
	enum exit_status status = ok ? print_audit(&audit, options) : cli_fail(&error);

	audit_release(&audit);
	return status;
}
