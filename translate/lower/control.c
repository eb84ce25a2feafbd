/* Branches, and the ends of functions and threads. */
#include "translate/lower/lower.h"

struct block *block_of_label(struct lowering *lowering, const struct symbol *label)
{
	struct slot *slot = symbol_slot(lowering->instance, label);

	if (!slot->label)
		slot->label = block_create(lowering->kernel);
	return slot->label;
}

static struct block *target_block(struct lowering *lowering, const struct operand *operand)
{
	const struct symbol *label = operand_symbol(lowering, operand);

	if (!label || label->kind != SYMBOL_LABEL)
		fail_statement(lowering, "its target is not a label");
	return block_of_label(lowering, label);
}

void lower_branch(struct lowering *lowering)
{
	take_modifier(lowering, "uni");
	expect_operands(lowering, 1, 1);

	struct block *target = target_block(lowering, operand_at(lowering, 0));
	struct block *next = block_create(lowering->kernel);

	if (lowering->guard)
		build_branch(lowering->builder, lowering->guard, target, next);
	else
		build_jump(lowering->builder, target);
	start_block(lowering, next);
}

void lower_indexed_branch(struct lowering *lowering)
{
	need_modifier(lowering, "idx");
	take_modifier(lowering, "uni");
	expect_operands(lowering, 2, 2);

	const struct symbol *list = operand_symbol(lowering, operand_at(lowering, 1));

	if (!list || list->kind != SYMBOL_TARGETS)
		fail_statement(lowering, "expected the name of a .branchtargets list");

	struct block **targets =
		NEW_ARRAY(lowering->translation, struct block *, list->targets.count);

	for (uint32_t i = 0; i < list->targets.count; i++)
		targets[i] =
			target_block(lowering, &(struct operand){ .name = list->targets.items[i] });
	build_switch(lowering->builder, read_at(lowering, 0, TYPE_U32), targets,
		     list->targets.count);
	start_block(lowering, NULL);
}

void lower_exit(struct lowering *lowering)
{
	expect_operands(lowering, 0, 0);
	build(lowering->builder, OP_RETURN, TYPE_NONE, NO_OPERANDS);
	start_block(lowering, NULL);
}

void lower_return(struct lowering *lowering)
{
	take_modifier(lowering, "uni");
	if (!lowering->instance->exit) {
		lower_exit(lowering);
		return;
	}
	expect_operands(lowering, 0, 0);
	build_jump(lowering->builder, lowering->instance->exit);
	start_block(lowering, NULL);
}

void build_fault(struct lowering *lowering, enum device_fault fault)
{
	lowering->kernel->flags |= KERNEL_USES_SERVICES;
	build(lowering->builder, OP_FAULT, TYPE_NONE, NO_OPERANDS)->bits = fault;
	build(lowering->builder, OP_RETURN, TYPE_NONE, NO_OPERANDS);
	start_block(lowering, NULL);
}

void lower_trap(struct lowering *lowering)
{
	expect_operands(lowering, 0, 0);
	build_fault(lowering, FAULT_TRAP);
}
