/* PTX, through to each variant of OpenCL C. An input with a form feed is two modules to link. */
#include <string.h>

#include "t/fuzz/target.h"
#include "translate/ptx/merge.h"
#include "translate/translate.h"

static void check_failure(const struct error *error)
{
	require(strncmp(error->text, INPUT_PATH ":", strlen(INPUT_PATH ":")) == 0,
		"an error names the file");
	require(!strstr(error->text, "a fault in cocl"), error->text);
}

static void check_layout(const struct module_layout *layout)
{
	struct module_layout decoded;
	struct buffer encoded = { 0 };
	struct arena arena = { 0 };

	module_layout_encode(layout, &encoded);
	require(module_layout_decode(&decoded, encoded.data, encoded.size, &arena),
		"libcocl accepts the layout of a module");
	buffer_release(&encoded);
	arena_release(&arena);
}

/* Returns whether it translates. */
static bool translate_variant(const struct ptx_module *module, uint32_t kernel,
			      enum kernel_variant variant)
{
	struct arena arena = { 0 };
	struct kernel_code code;
	struct error error;
	bool done = translate_kernel(module, kernel, variant, &arena, &code, &error);

	if (done)
		require(strlen(code.source) == code.source_size && strstr(code.source, code.entry),
			"a program is text that holds its entry");
	else
		check_failure(&error);
	arena_release(&arena);
	return done;
}

static void print_ir(const struct ptx_module *module, uint32_t kernel)
{
	struct buffer text = { 0 };
	struct error error;

	require(translate_print_ir(module, kernel, VARIANT_BLOCK_ANY, &text, &error),
		"a kernel that translates can be printed");
	buffer_release(&text);
}

static void translate_text(const char *text, size_t size)
{
	struct error error;
	struct ptx_module *module = ptx_module_open(INPUT_PATH, text, size, &error);

	if (!module) {
		check_failure(&error);
		return;
	}
	check_layout(ptx_module_layout(module));
	for (uint32_t kernel = 0; kernel < ptx_module_layout(module)->kernel_count; kernel++)
		for (int variant = 0; variant < VARIANT_COUNT; variant++)
			if (translate_variant(module, kernel, variant) &&
			    variant == VARIANT_BLOCK_ANY)
				print_ir(module, kernel);
	ptx_module_close(module);
}

static void link_and_translate(typeof(ptx_link) *link, const struct ptx_text parts[2])
{
	struct buffer linked = { 0 };
	struct error error;

	if (link(parts, 2, INPUT_PATH, &linked, &error))
		translate_text(linked.data, linked.size);
	else
		check_failure(&error);
	buffer_release(&linked);
}

void fuzz_ptx(const uint8_t *data, size_t size)
{
	char *text = (char *)data;
	char *second = memchr(text, '\f', size);

	if (!second) {
		translate_text(text, size);
		return;
	}

	const struct ptx_text parts[] = { { text, second - text },
					  { second, text + size - second } };

	link_and_translate(ptx_link, parts);
	link_and_translate(ptx_merge, parts);
}
