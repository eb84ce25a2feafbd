#include "rewrite/bytecode.h"

#include <string.h>

#include "api/table.h"
#include "symbols/object.h"

#define LLVM_MAGIC "BC\xc0\xde"

static bool holds_text(const struct mapped_file *bytes, const char *text)
{
	return memmem(bytes->data, bytes->size, text, strlen(text));
}

/* Reading LLVM's bytecode loads LLVM, which most members need not cost. */
static bool may_call_cuda(const struct mapped_file *bytes)
{
	return (file_starts_with(bytes, LLVM_MAGIC) ||
		(file_starts_with(bytes, "\177ELF") && holds_text(bytes, ".gnu.lto_"))) &&
	       holds_text(bytes, "cuda");
}

bool bytecode_check(const struct mapped_file *bytes, const char *path, uint32_t toolkit_version,
		    struct error *error)
{
	struct member member = { .label = path, .data = bytes->data, .size = bytes->size };
	struct arena arena = { 0 };
	struct object object;

	if (!toolkit_version || !may_call_cuda(bytes))
		return true;

	bool sound = object_read(&object, &member, TABLE_STATIC, &arena, error);

	for (size_t index = 0; sound && index < object.symbol_count; index++) {
		const struct symbol *symbol = &object.symbols[index];
		const struct api_function *function =
			api_find_for_toolkit(symbol->name, toolkit_version / 1000);

		if (symbol->place == PLACE_UNDEFINED && function &&
		    strcmp(function->symbol, symbol->name) != 0)
			sound = error_set(
				error, path, 0,
				"is only LTO bytecode, so its call of CUDA %u's %s cannot "
				"be redirected: link with cudart, and patch the result",
				toolkit_version / 1000, symbol->name);
	}
	arena_release(&arena);
	return sound;
}
