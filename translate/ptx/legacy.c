/* What PTX 1 and its GPUs left unsaid, as today's ptxas fills it in. */
#include <string.h>

#include "translate/ptx/mnemonic.h"
#include "translate/ptx/parse.h"

/* Versions of PTX. */
enum {
	FIRST_WITH_SIGNATURES = 14,
	LAST_WITH_WIDE_SUBNORMALS = 14,
	FIRST_WITH_STRICT_ROUNDING = 32,
};

bool has_parameters_in_body(const struct ptx_module *module, const struct symbol *function)
{
	return module->version < FIRST_WITH_SIGNATURES && function->function.is_kernel;
}

static const char *implied_rounding(const struct mnemonic *mnemonic)
{
	enum type type = mnemonic->types[0];

	if (!type_is_float(type) || mnemonic_find(mnemonic, "rn|rz|rm|rp|approx|full"))
		return "";
	if (is_one_of(mnemonic->name, "rsqrt|sin|cos|lg2|ex2"))
		return ".approx";
	if (is_one_of(mnemonic->name, "div|rcp|sqrt"))
		return type == TYPE_F32 ? ".approx" : ".rn";
	return strcmp(mnemonic->name, "mad") == 0 ? ".rn" : "";
}

/* The first GPUs had no subnormal floats. */
static bool implies_flushing(const struct ptx_module *module, const struct mnemonic *mnemonic)
{
	enum type first = mnemonic->types[0];
	enum type last = mnemonic->types[mnemonic->type_count == 2];

	if (!is_for_first_gpus(module) || mnemonic_find(mnemonic, "ftz"))
		return false;
	if (strcmp(mnemonic->name, "cvt") != 0)
		return last == TYPE_F32 &&
		       is_one_of(mnemonic->name, "abs|add|cos|div|ex2|fma|lg2|mad|max|min|mul|neg|"
						 "rcp|rsqrt|set|setp|sin|slct|sqrt|sub");
	if (module->version <= LAST_WITH_WIDE_SUBNORMALS &&
	    (type_bits(first) == 64 || last == TYPE_F64))
		return false;
	return last == TYPE_F32 || (first == TYPE_F32 && last == TYPE_F64);
}

const char *modern_opcode(struct translation *translation, const struct ptx_module *module,
			  const char *opcode)
{
	struct mnemonic mnemonic;

	if (module->version >= FIRST_WITH_STRICT_ROUNDING && !is_for_first_gpus(module))
		return opcode;
	if (!mnemonic_split(&mnemonic, translation_copy(translation, opcode, strlen(opcode))))
		return opcode;

	/* Inline PTX repeats the opcode, so its types must stay last. */
	const char *rest = opcode + strlen(mnemonic.name);

	return translation_printf(translation, "%s%s%s%s", mnemonic.name,
				  implied_rounding(&mnemonic),
				  implies_flushing(module, &mnemonic) ? ".ftz" : "", rest);
}
