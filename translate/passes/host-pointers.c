/*
 * Let a kernel follow pointers to pinned host memory on a device that has only a copy of it.
 *
 *   before:  ld.global.f32 %x, [%p];
 *   after:   %q = _redirect %p;  ld.global.f32 %x, [%q];
 *
 * Pointers keep the host's values wherever they are stored or compared. Only libcocl asks for this
 * change, for a launch that may need it. So that it can tell, every kernel is marked unless each of
 * its addresses is plainly built on a parameter or a variable.
 *
 * Keeps SSA form and the control-flow graph. Without that form, any register may hold a pointer.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

/* What a 64-bit value was computed from. The later ones prevail. */
enum source {
	SOURCE_NUMBERS, /* constants, and values too narrow to be pointers */
	SOURCE_LAUNCH,	/* a parameter, or one of our own addresses */
	SOURCE_MEMORY,	/* or anything else that may be a pointer in disguise */
};

static enum source source_of(const enum source *sources, const struct value *value)
{
	if (type_bits(value->type) < 64 || is_constant(value))
		return SOURCE_NUMBERS;
	return value->op == OP_SPECIAL ? SOURCE_LAUNCH : sources[value->id];
}

static enum source loaded_source(const struct value *load)
{
	if (load->op != OP_LOAD)
		return SOURCE_MEMORY;
	if (load->access.is_ours)
		return SOURCE_LAUNCH;
	return load->access.space == SPACE_PARAM ? SOURCE_LAUNCH : SOURCE_MEMORY;
}

static bool may_join_halves(const struct value *value)
{
	if (value->op == OP_SHIFT_LEFT)
		return !is_constant(value->operands[1]) || value->operands[1]->bits >= 32;
	return value->op == OP_PACK || value->op == OP_COMPUTE || value->op == OP_NATIVE;
}

static bool has_operand_from_memory(const struct value *value, const bool *is_from_memory)
{
	for (uint32_t i = 0; i < value->operand_count; i++)
		if (value->operands[i]->block && is_from_memory[value->operands[i]->id])
			return true;
	return false;
}

/* IS_FROM_MEMORY tells of any width of value whether something loaded went into it. */
static enum source compute_source(const enum source *sources, const bool *is_from_memory,
				  const struct value *value)
{
	enum source source = SOURCE_NUMBERS;

	if (value->op == OP_PARAMETER)
		return SOURCE_LAUNCH;
	if (value->op == OP_ELEMENT)
		return loaded_source(value->operands[0]);
	if (value->op != OP_PHI && value_effect(value) != EFFECT_NONE)
		return loaded_source(value);
	if (may_join_halves(value) && is_from_memory[value->id])
		return SOURCE_MEMORY;
	for (uint32_t i = 0; i < value->operand_count; i++)
		source = MAX(source, source_of(sources, value->operands[i]));
	return source;
}

static bool comes_from_memory(const struct value *value, const bool *is_from_memory)
{
	if (accesses_memory(value) || value->op == OP_SERVICE)
		return loaded_source(value) == SOURCE_MEMORY;
	return has_operand_from_memory(value, is_from_memory);
}

static enum source *find_sources(struct kernel *kernel)
{
	enum source *sources = NEW_ARRAY(kernel->translation, enum source, kernel->value_count);
	bool *is_from_memory = NEW_ARRAY(kernel->translation, bool, kernel->value_count);

	for (bool changed = true; changed;) {
		changed = false;
		translation_spend(kernel->translation, kernel->value_count);
		FOR_EACH_VALUE (value, kernel) {
			bool is_loaded = comes_from_memory(value, is_from_memory);
			enum source source;

			changed |= is_loaded != is_from_memory[value->id];
			is_from_memory[value->id] = is_loaded;
			source = compute_source(sources, is_from_memory, value);
			changed |= source != sources[value->id];
			sources[value->id] = source;
		}
	}
	return sources;
}

static bool may_reach_host(const struct value *value)
{
	return accesses_memory(value) && !value->access.is_ours &&
	       (value->access.space == SPACE_GLOBAL || value->access.space == SPACE_GENERIC);
}

static void redirect(struct kernel *kernel, struct value *access)
{
	struct builder builder = builder_before(kernel, access);

	access->operands[0] = COMPUTE(&builder, DO(_redirect), TYPE_U64, access->operands[0],
				      build_constant(&builder, TYPE_U32, access->op != OP_LOAD));
}

void redirect_host_pointers(struct kernel *kernel)
{
	const enum source *sources = find_sources(kernel);

	FOR_EACH_VALUE (value, kernel) {
		if (!may_reach_host(value))
			continue;
		if (source_of(sources, value->operands[0]) != SOURCE_LAUNCH)
			kernel->flags |= KERNEL_FOLLOWS_POINTERS;
		if (kernel->strategy.adaptations & ADAPT_HOST_POINTERS)
			redirect(kernel, value);
	}
}
