/* One statement: its guard, and the choice of who lowers it. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translate/lower/lower.h"

enum guarding {
	GUARD_BY_SELECT, /* it only writes registers, so every lane may run it */
	GUARD_BY_BRANCH,
};

struct family {
	const char *name;
	void (*lower)(struct lowering *lowering);
	enum guarding guarding;
};

/* Sorted by name. Any other instruction is one row of operations.def. */
static const struct family families[] = {
	{ "activemask", lower_active_mask, GUARD_BY_BRANCH },
	{ "add", lower_add, GUARD_BY_SELECT },
	{ "addc", lower_add, GUARD_BY_SELECT },
	{ "alloca", lower_allocate, GUARD_BY_BRANCH },
	{ "applypriority", lower_hint, GUARD_BY_SELECT },
	{ "atom", lower_atomic, GUARD_BY_BRANCH },
	{ "bar", lower_barrier, GUARD_BY_BRANCH },
	{ "barrier", lower_barrier, GUARD_BY_BRANCH },
	{ "bra", lower_branch, GUARD_BY_SELECT },
	{ "brkpt", lower_trap, GUARD_BY_BRANCH },
	{ "brx", lower_indexed_branch, GUARD_BY_BRANCH },
	{ "call", lower_call, GUARD_BY_BRANCH },
	{ "cp", lower_async_copy, GUARD_BY_BRANCH },
	{ "createpolicy", lower_cache_policy, GUARD_BY_SELECT },
	{ "cvt", lower_convert, GUARD_BY_SELECT },
	{ "cvta", lower_convert_address, GUARD_BY_SELECT },
	{ "discard", lower_hint, GUARD_BY_SELECT },
	{ "elect", lower_elect, GUARD_BY_BRANCH },
	{ "exit", lower_exit, GUARD_BY_BRANCH },
	{ "fence", lower_fence, GUARD_BY_BRANCH },
	{ "griddepcontrol", lower_hint, GUARD_BY_SELECT },
	{ "isspacep", lower_is_space, GUARD_BY_SELECT },
	{ "ld", lower_load, GUARD_BY_BRANCH },
	{ "ldmatrix", lower_matrix_lines, GUARD_BY_BRANCH },
	{ "ldu", lower_load, GUARD_BY_BRANCH },
	{ "lop3", lower_truth_table, GUARD_BY_SELECT },
	{ "mad", lower_multiply_add, GUARD_BY_SELECT },
	{ "mad24", lower_multiply_add, GUARD_BY_SELECT },
	{ "madc", lower_multiply_add, GUARD_BY_SELECT },
	{ "match", lower_match, GUARD_BY_BRANCH },
	{ "max", lower_extreme, GUARD_BY_SELECT },
	{ "mbarrier", lower_memory_barrier, GUARD_BY_BRANCH },
	{ "membar", lower_fence, GUARD_BY_BRANCH },
	{ "min", lower_extreme, GUARD_BY_SELECT },
	{ "mma", lower_matrix_product, GUARD_BY_BRANCH },
	{ "mov", lower_move, GUARD_BY_SELECT },
	{ "movmatrix", lower_matrix_move, GUARD_BY_BRANCH },
	{ "mul", lower_multiply, GUARD_BY_SELECT },
	{ "nanosleep", lower_sleep, GUARD_BY_BRANCH },
	{ "pmevent", lower_hint, GUARD_BY_SELECT },
	{ "prefetch", lower_hint, GUARD_BY_SELECT },
	{ "prefetchu", lower_hint, GUARD_BY_SELECT },
	{ "rcp", lower_reciprocal, GUARD_BY_SELECT },
	{ "red", lower_atomic, GUARD_BY_BRANCH },
	{ "redux", lower_reduce, GUARD_BY_BRANCH },
	{ "ret", lower_return, GUARD_BY_BRANCH },
	{ "set", lower_set, GUARD_BY_SELECT },
	{ "setmaxnreg", lower_hint, GUARD_BY_SELECT },
	{ "setp", lower_compare, GUARD_BY_SELECT },
	{ "shfl", lower_shuffle, GUARD_BY_BRANCH },
	{ "shl", lower_shift, GUARD_BY_SELECT },
	{ "shr", lower_shift, GUARD_BY_SELECT },
	{ "slct", lower_select_by_sign, GUARD_BY_SELECT },
	{ "st", lower_store, GUARD_BY_BRANCH },
	{ "stackrestore", lower_stack_restore, GUARD_BY_SELECT },
	{ "stacksave", lower_stack_save, GUARD_BY_SELECT },
	{ "stmatrix", lower_matrix_lines, GUARD_BY_BRANCH },
	{ "sub", lower_add, GUARD_BY_SELECT },
	{ "subc", lower_add, GUARD_BY_SELECT },
	{ "suld", lower_surface_load, GUARD_BY_BRANCH },
	{ "suq", lower_texture_query, GUARD_BY_BRANCH },
	{ "sust", lower_surface_store, GUARD_BY_BRANCH },
	{ "tex", lower_texture, GUARD_BY_BRANCH },
	{ "tld4", lower_texture_gather, GUARD_BY_BRANCH },
	{ "trap", lower_trap, GUARD_BY_BRANCH },
	{ "txq", lower_texture_query, GUARD_BY_BRANCH },
	{ "vabsdiff", lower_video, GUARD_BY_SELECT },
	{ "vabsdiff2", lower_video, GUARD_BY_SELECT },
	{ "vabsdiff4", lower_video, GUARD_BY_SELECT },
	{ "vadd", lower_video, GUARD_BY_SELECT },
	{ "vadd2", lower_video, GUARD_BY_SELECT },
	{ "vadd4", lower_video, GUARD_BY_SELECT },
	{ "vavrg2", lower_video, GUARD_BY_SELECT },
	{ "vavrg4", lower_video, GUARD_BY_SELECT },
	{ "vmad", lower_video_multiply_add, GUARD_BY_SELECT },
	{ "vmax", lower_video, GUARD_BY_SELECT },
	{ "vmax2", lower_video, GUARD_BY_SELECT },
	{ "vmax4", lower_video, GUARD_BY_SELECT },
	{ "vmin", lower_video, GUARD_BY_SELECT },
	{ "vmin2", lower_video, GUARD_BY_SELECT },
	{ "vmin4", lower_video, GUARD_BY_SELECT },
	{ "vote", lower_vote, GUARD_BY_BRANCH },
	{ "vset", lower_video, GUARD_BY_SELECT },
	{ "vset2", lower_video, GUARD_BY_SELECT },
	{ "vset4", lower_video, GUARD_BY_SELECT },
	{ "vshl", lower_video, GUARD_BY_SELECT },
	{ "vshr", lower_video, GUARD_BY_SELECT },
	{ "vsub", lower_video, GUARD_BY_SELECT },
	{ "vsub2", lower_video, GUARD_BY_SELECT },
	{ "vsub4", lower_video, GUARD_BY_SELECT },
	{ "wmma", lower_warp_matrix, GUARD_BY_BRANCH },
};

void fail_unsupported(struct lowering *lowering)
{
	fail_at(lowering->translation, lowering->statement->line,
		"the instruction %.200s is not supported", lowering->statement->opcode);
}

void fail_statement(struct lowering *lowering, const char *format, ...)
{
	char cause[sizeof lowering->translation->scope.error->text];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof cause, format, arguments);
	va_end(arguments);
	fail_at(lowering->translation, lowering->statement->line, "%.200s: %s",
		lowering->statement->opcode, cause);
}

const char *take_modifier(struct lowering *lowering, const char *choices)
{
	return mnemonic_take(&lowering->mnemonic, choices);
}

const char *need_modifier(struct lowering *lowering, const char *choices)
{
	const char *modifier = take_modifier(lowering, choices);

	if (!modifier)
		fail_unsupported(lowering);
	return modifier;
}

enum type take_type(struct lowering *lowering)
{
	if (lowering->mnemonic.type_count != 1 || lowering->mnemonic.types[0] == TYPE_B128)
		fail_unsupported(lowering);
	lowering->mnemonic.type_count = 0;
	return lowering->mnemonic.types[0];
}

/* COUNT if it is not among NAMES. */
static size_t index_of(const char *name, const char *const *names, size_t count)
{
	size_t index = 0;

	while (index < count && (names[index][0] != name[0] || strcmp(names[index], name) != 0))
		index++;
	return index;
}

enum operation_id operation_named(const char *name)
{
	return (enum operation_id)index_of(name, operation_names, OPERATION_COUNT);
}

enum modifier modifier_named(const char *name)
{
	size_t index = name ? index_of(name, modifier_names, MODIFIER_COUNT) : MODIFIER_COUNT;

	return index < MODIFIER_COUNT ? (enum modifier)index : MODIFIER_none;
}

bool choose_row(enum operation_id id, const struct mnemonic *mnemonic,
		struct operation_choice *choice)
{
	struct operation_request request = { .id = id };

	if (mnemonic->type_count > 2 || mnemonic->modifier_count > REQUEST_MODIFIERS)
		return false;
	for (uint32_t i = 0; i < mnemonic->modifier_count; i++) {
		request.modifiers[i] = modifier_named(mnemonic->modifiers[i]);
		if (!request.modifiers[i])
			return false;
	}
	return operation_choose(request, mnemonic->types[0], mnemonic->types[1], choice);
}

struct operation_choice take_operation(struct lowering *lowering, enum operation_id id)
{
	struct operation_choice choice;

	if (!choose_row(id, &lowering->mnemonic, &choice))
		fail_unsupported(lowering);
	lowering->mnemonic.modifier_count = 0;
	lowering->mnemonic.type_count = 0;
	return choice;
}

/* It changes timing or caching, and never a result. */
void lower_hint(struct lowering *lowering)
{
	lowering->mnemonic.modifier_count = 0;
	lowering->mnemonic.type_count = 0;
}

static int compare_family(const void *name, const void *family)
{
	return strcmp(name, ((const struct family *)family)->name);
}

void lower_statement(struct lowering *lowering, const struct statement *statement)
{
	static const struct family from_table = { "", lower_compute, GUARD_BY_SELECT };
	struct mnemonic *mnemonic = &lowering->mnemonic;

	lowering->statement = statement;
	lowering->builder->line = statement->line;
	if (statement->label) {
		continue_in(lowering, block_of_label(lowering, statement->label));
		return;
	}

	char *opcode = translation_copy(lowering->translation, statement->opcode,
					strlen(statement->opcode));

	if (!mnemonic_split(mnemonic, opcode) || opcode[0] == '_')
		fail_unsupported(lowering);

	const struct family *family = bsearch(mnemonic->name, families, ARRAY_SIZE(families),
					      sizeof *families, compare_family);
	struct block *after = NULL;

	family = family ? family : &from_table;
	lowering->guard =
		statement->guard ? read_operand(lowering, statement->guard, TYPE_PRED) : NULL;
	if (lowering->guard && family->guarding == GUARD_BY_BRANCH) {
		struct block *guarded = block_create(lowering->kernel);

		after = block_create(lowering->kernel);
		build_branch(lowering->builder, lowering->guard, guarded, after);
		start_block(lowering, guarded);
		lowering->guard = NULL;
	}

	if (lowering->kernel->strategy.variant != VARIANT_THREAD_PTX || !lower_natively(lowering))
		family->lower(lowering);
	if (mnemonic->modifier_count || mnemonic->type_count)
		fail_unsupported(lowering);

	lowering->guard = NULL;
	if (after) {
		continue_in(lowering, after);
	}
}
