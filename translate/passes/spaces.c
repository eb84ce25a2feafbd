/*
 * Infer the state space of generic loads, stores and atomics.
 *
 *   before:  %p = shared_window + %s;  ld.f32 %x, [%p + 8];
 *   after:   %p = shared_window + %s;  ld.shared.f32 %x, [%p + 8 - shared_window];
 *
 * Needs SSA form, and keeps it and the control-flow graph. A pointer that may come from two spaces
 * stays generic: slower, but still right.
 */
#include "translate/builder.h"
#include "translate/passes/passes.h"

/* Which window an address was built on. */
enum origin {
	ORIGIN_UNSEEN,
	ORIGIN_NONE, /* plainly a number */
	ORIGIN_SHARED,
	ORIGIN_LOCAL,
	ORIGIN_PARAM,
	ORIGIN_MIXED, /* or not known, as for a pointer or a difference that came from memory */
};

static const enum space spaces[] = {
	[ORIGIN_SHARED] = SPACE_SHARED,
	[ORIGIN_LOCAL] = SPACE_LOCAL,
	[ORIGIN_PARAM] = SPACE_PARAM,
};

static enum origin window_origin(const struct value *value)
{
	for (enum origin origin = ORIGIN_SHARED; origin < ORIGIN_MIXED; origin++)
		if (value->op == OP_SPECIAL && value->special == window_of(spaces[origin]))
			return origin;
	return ORIGIN_NONE;
}

static enum origin origin_of(const enum origin *origins, const struct value *value)
{
	if (type_bits(value->type) < 64 || is_constant(value))
		return ORIGIN_NONE;
	if (value->block)
		return origins[value->id];
	return window_origin(value) != ORIGIN_NONE ? window_origin(value) : ORIGIN_MIXED;
}

static enum origin merge(enum origin left, enum origin right)
{
	if (left == ORIGIN_UNSEEN || right == ORIGIN_UNSEEN)
		return MAX(left, right);
	return left == right ? left : ORIGIN_MIXED;
}

static enum origin arithmetic_origin(const enum origin *origins, const struct value *value)
{
	enum origin left = origin_of(origins, value->operands[0]);
	enum origin right = origin_of(origins, value->operands[1]);

	if (value->op == OP_SUBTRACT) {
		if (window_origin(value->operands[1]) != ORIGIN_NONE ||
		    (left == right && left != ORIGIN_MIXED))
			return ORIGIN_NONE;
		return right == ORIGIN_NONE ? left : ORIGIN_MIXED;
	}
	if (window_origin(value->operands[0]) != ORIGIN_NONE || right == ORIGIN_NONE)
		return left;
	return left == ORIGIN_NONE ? right : ORIGIN_MIXED;
}

static enum origin compute_origin(const enum origin *origins, const struct value *value)
{
	uint32_t count = value->op == OP_SELECT ? 2 : value->operand_count;
	enum origin origin = ORIGIN_UNSEEN;

	if (value->op == OP_ADD || value->op == OP_SUBTRACT)
		return arithmetic_origin(origins, value);
	if (value->op == OP_MULTIPLY || value->op == OP_RESIZE || value->op == OP_SHIFT_RIGHT)
		return ORIGIN_NONE;
	if (value->op != OP_PHI && value->op != OP_SELECT)
		return ORIGIN_MIXED;
	for (uint32_t i = 0; i < count; i++)
		origin = merge(origin, origin_of(origins, value->operands[i]));
	return origin;
}

static enum origin *find_origins(struct kernel *kernel)
{
	enum origin *origins = NEW_ARRAY(kernel->translation, enum origin, kernel->value_count);

	for (bool changed = true; changed;) {
		changed = false;
		translation_spend(kernel->translation, kernel->value_count);
		FOR_EACH_VALUE (value, kernel) {
			enum origin origin =
				merge(origins[value->id], compute_origin(origins, value));

			changed |= origin != origins[value->id];
			origins[value->id] = origin;
		}
	}
	return origins;
}

static void place_access(struct kernel *kernel, struct value *access, enum origin origin)
{
	struct builder builder = builder_before(kernel, access);
	struct value *offset = COMPUTE(&builder, DO(sub), TYPE_U64, access->operands[0],
				       build_special(&builder, window_of(spaces[origin])));

	access->operands[0] = build_zero_resize(&builder, offset, 32);
	access->access.space = spaces[origin];
}

void infer_spaces(struct kernel *kernel)
{
	const enum origin *origins = find_origins(kernel);
	bool has_windows = kernel->specials[SPECIAL_SHARED_WINDOW] ||
			   kernel->specials[SPECIAL_LOCAL_WINDOW] ||
			   kernel->specials[SPECIAL_PARAM_WINDOW];

	FOR_EACH_VALUE (value, kernel) {
		if (!accesses_memory(value) || value->access.space != SPACE_GENERIC)
			continue;

		enum origin origin = origin_of(origins, value->operands[0]);

		if (!has_windows)
			value->access.space = SPACE_GLOBAL;
		else if (origin > ORIGIN_NONE && origin < ORIGIN_MIXED)
			place_access(kernel, value, origin);
	}
}
