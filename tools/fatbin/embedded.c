/* cocl-fatbin --dump-opencl, for a patched file: the kernels that it embeds. */

#include "tools/fatbin/commands.h"
#include "translate/module.h"

static enum exit_status print_kernel(const struct fatbin_input *input, const struct bundle_key *key,
				     const struct buffer *blob)
{
	struct arena arena = { 0 };
	struct kernel_code code;
	struct error error;
	bool decoded = kernel_code_decode(&code, blob->data, blob->size, &arena);

	if (decoded) {
		fputs("// ", stdout);
		cli_print_text(stdout, key->name);
		printf(", variant %s\n%s\n", kernel_variant_name(code.variant), code.source);
	}
	arena_release(&arena);
	if (decoded)
		return STATUS_DONE;
	error_set(&error, input->path, 0, "the embedded kernel %s is damaged", key->name);
	return cli_fail(&error);
}

static enum exit_status print_item(const struct fatbin_input *input, const struct bundle_key *key)
{
	enum exit_status status = STATUS_FINDINGS;
	struct buffer blob = { 0 };
	struct error error;

	if (bundle_read(&input->bundle, key, &blob, &error) != BUNDLE_FOUND) {
		error_set(&error, input->path, 0, "%s", error.text);
		status = cli_fail(&error);
	} else if (key->kind == BUNDLE_KERNEL) {
		status = print_kernel(input, key, &blob);
	} else {
		error_set(&error, NULL, 0, "%s", blob.data);
		cli_warn(&error);
	}
	buffer_release(&blob);
	return status;
}

/* libcocl, too, translates again from the PTX when the embedded kernels are of another version. */
bool has_current_kernels(const struct fatbin_input *input)
{
	return input->bundle.item_count &&
	       input->bundle.facts.translation_version == translator_version;
}

enum exit_status dump_embedded_opencl(const struct fatbin_input *input)
{
	enum exit_status worst = STATUS_DONE;

	for (uint32_t i = 0; i < input->bundle.item_count; i++) {
		struct bundle_key key = bundle_key_at(&input->bundle, i);

		if (key.kind != BUNDLE_KERNEL && key.kind != BUNDLE_REFUSAL)
			continue;

		enum exit_status status = print_item(input, &key);

		worst = MAX(worst, status);
	}
	return worst;
}
