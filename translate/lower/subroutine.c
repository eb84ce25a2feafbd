#include "translate/lower/subroutine.h"

enum {
	SAVING_ALIGNMENT = 8
};

struct subroutine *find_subroutine(struct lowering *lowering, const struct symbol *function)
{
	FOR_EACH (subroutine, &lowering->subroutines)
		if (subroutine->instance->function == function)
			return subroutine;
	return NULL;
}

/*
 * Jumps straight to and from many subroutines would make loops within loops, each with many entries
 * at all of which everything is live. Through one junction they make one plain loop.
 */
static void jump_through_junction(struct lowering *lowering, struct value *choice)
{
	struct junction *junction = &lowering->junction;

	if (!junction->choice) {
		junction->block = block_create(lowering->kernel);
		junction->choice = register_create(lowering->kernel, TYPE_U32);
	}
	build_set(lowering->builder, junction->choice, choice);
	build_jump(lowering->builder, junction->block);
}

/* Returns the number by which TARGET is chosen. */
static uint32_t add_target(struct lowering *lowering, block_list *targets, struct block *target)
{
	APPEND(lowering->translation, targets, target);
	return targets->count - 1;
}

static struct subroutine *add_subroutine(struct lowering *lowering, const struct symbol *function)
{
	struct subroutine *subroutine = NEW(lowering->translation, struct subroutine);
	struct instance *current = lowering->instance;
	struct instance start = { .function = lowering->root->function, .subroutine = subroutine };

	lowering->instance = &start;
	subroutine->instance = instance_create(lowering, function);
	subroutine->instance->caller = lowering->root;
	lowering->instance = current;

	subroutine->first_call = lowering->statement;
	subroutine->entry = block_create(lowering->kernel);
	subroutine->number = add_target(lowering, &lowering->junction.targets, subroutine->entry);
	subroutine->call_number = register_create(lowering->kernel, TYPE_U32);
	APPEND(lowering->translation, &lowering->subroutines, subroutine);
	return subroutine;
}

static register_list formal_registers(struct lowering *lowering, struct instance *instance,
				      const symbol_list *formals)
{
	register_list registers = { 0 };

	FOR_EACH (formal, formals) {
		struct slot *slot = symbol_slot(instance, formal);

		if (is_unsized_parameter(formal))
			APPEND(lowering->translation, &registers,
			       slot_register(lowering, slot, TYPE_U32));
		else if (formal->variable.space == SPACE_REG)
			for (uint32_t element = 0; element < formal->variable.width; element++)
				APPEND(lowering->translation, &registers,
				       slot_register(lowering, slot + element,
						     formal->variable.type));
		else
			for (uint64_t word = 0; 4 * word < formal->variable.size; word++)
				APPEND(lowering->translation, &registers,
				       parameter_word(lowering, instance, formal, word));
	}
	return registers;
}

/*
 * All subroutines take and give their values in the same few registers, the carriers. As any return
 * seems to lead to any caller, registers of their own would all be live everywhere.
 */
static void carry(struct lowering *lowering, register_list registers, bool outwards)
{
	struct builder *builder = lowering->builder;
	uint32_t used[TYPE_COUNT] = { 0 };

	FOR_EACH (reg, &registers) {
		register_list *carriers = &lowering->carriers[reg->type];

		if (used[reg->type] == carriers->count)
			APPEND(lowering->translation, carriers,
			       register_create(lowering->kernel, reg->type));

		struct ir_register *carrier = carriers->items[used[reg->type]++];

		build_set(builder, outwards ? carrier : reg,
			  build_get(builder, outwards ? reg : carrier));
	}
}

static void carry_results(struct lowering *lowering, struct instance *instance, bool outwards)
{
	carry(lowering, formal_registers(lowering, instance, &instance->function->function.results),
	      outwards);
}

static void carry_arguments(struct lowering *lowering, struct instance *instance,
			    struct ir_register *call_number, bool outwards)
{
	register_list registers =
		formal_registers(lowering, instance, &instance->function->function.parameters);

	APPEND(lowering->translation, &registers, call_number);
	carry(lowering, registers, outwards);
}

void call_subroutine(struct lowering *lowering, struct instance *proxy)
{
	struct builder *builder = lowering->builder;
	struct ir_register *call_number = register_create(lowering->kernel, TYPE_U32);
	struct subroutine *caller = lowering->instance->subroutine;
	struct subroutine *callee = find_subroutine(lowering, proxy->function);
	struct call_site site = { .frame_end = (uint32_t)align_up(lowering->instance->frame_end,
								  SAVING_ALIGNMENT) };

	callee = callee ? callee : add_subroutine(lowering, proxy->function);
	site.stack_step = build_constant(builder, TYPE_U32, site.frame_end);

	struct value *frame = next_frame(lowering, site.stack_step);
	block_list *returns =
		lowering->inlines_sparingly ? &lowering->junction.targets : &callee->returns;

	site.saving = builder->block;
	site.returning = block_create(lowering->kernel);
	build_set(builder, call_number,
		  build_constant(builder, TYPE_U32, add_target(lowering, returns, site.returning)));
	carry_arguments(lowering, proxy, call_number, true);
	build_set(builder, lowering->stack.frame, frame);
	if (lowering->inlines_sparingly)
		jump_through_junction(lowering, build_constant(builder, TYPE_U32, callee->number));
	else
		build_jump(builder, callee->entry);

	start_block(lowering, site.returning);
	build_set(builder, lowering->stack.frame,
		  COMPUTE(builder, DO(sub), TYPE_U32, build_get(builder, lowering->stack.frame),
			  site.stack_step));

	site.restoring = block_create(lowering->kernel);
	continue_in(lowering, site.restoring);
	carry_results(lowering, proxy, false);
	APPEND(lowering->translation, caller ? &caller->calls : &lowering->root_calls, site);
}

static void lower_subroutine(struct lowering *lowering, struct subroutine *subroutine)
{
	struct instance *instance = subroutine->instance;
	uint32_t first_block = lowering->kernel->blocks.count;
	struct block *body = block_create(lowering->kernel);

	instance->exit = block_create(lowering->kernel);
	lowering->statement = subroutine->first_call;
	start_block(lowering, subroutine->entry);
	continue_in(lowering, body);
	carry_arguments(lowering, instance, subroutine->call_number, false);
	lower_instance(lowering, instance);
	carry_results(lowering, instance, true);

	/* It is live to the end, where the jump back is yet to come. */
	build_get(lowering->builder, subroutine->call_number);
	save_live_registers(lowering, &subroutine->calls, first_block);
}

static void jump_back(struct lowering *lowering, const struct subroutine *subroutine)
{
	start_block(lowering, subroutine->instance->exit);

	struct value *number = build_get(lowering->builder, subroutine->call_number);

	if (lowering->inlines_sparingly)
		jump_through_junction(lowering, number);
	else
		build_switch(lowering->builder, number, subroutine->returns.items,
			     subroutine->returns.count);
}

void lower_subroutines(struct lowering *lowering)
{
	const struct junction *junction = &lowering->junction;

	/* No call can change the kernel's own registers, but they would be live in all its callees.
	 */
	if (lowering->inlines_sparingly) {
		lowering->stack.grows = true;
		save_live_registers(lowering, &lowering->root_calls, 0);
	}
	for (uint32_t i = 0; i < lowering->subroutines.count; i++)
		lower_subroutine(lowering, lowering->subroutines.items[i]);

	for (uint32_t i = 0; i < lowering->subroutines.count; i++)
		jump_back(lowering, lowering->subroutines.items[i]);
	if (!junction->block)
		return;
	start_block(lowering, junction->block);
	build_switch(lowering->builder, build_get(lowering->builder, junction->choice),
		     junction->targets.items, junction->targets.count);
}
