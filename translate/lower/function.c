/* A kernel's body, and the bodies of the functions inlined into it. */
#include "translate/lower/subroutine.h"

void start_block(struct lowering *lowering, struct block *block)
{
	lowering->builder->block = block ? block : block_create(lowering->kernel);
}

void continue_in(struct lowering *lowering, struct block *block)
{
	build_jump(lowering->builder, block);
	start_block(lowering, block);
}

struct instance *instance_create(struct lowering *lowering, const struct symbol *function)
{
	struct instance *caller = lowering->instance;
	struct instance *instance = NEW(lowering->translation, struct instance);

	instance->function = function;
	instance->body = find_body(lowering, function);
	instance->slots =
		NEW_ARRAY(lowering->translation, struct slot, instance->body->symbol_count);
	instance->caller = caller;
	if (caller) {
		instance->exit = block_create(lowering->kernel);
		instance->frame_end = caller->frame_end;
		instance->depth = caller->depth + 1;
		instance->subroutine = caller->subroutine;
	}
	if (instance->depth > CALL_DEPTH_LIMIT)
		fail_statement(lowering, "calls are nested too deep");
	FOR_EACH (local, &instance->body->locals)
		place_in_frame(lowering, instance, local);
	return instance;
}

void lower_instance(struct lowering *lowering, struct instance *instance)
{
	struct builder *builder = lowering->builder;
	const struct statement *call = lowering->statement;
	struct mnemonic mnemonic = lowering->mnemonic;

	lowering->instance = instance;
	place_addressed_parameters(lowering);

	/* What a function has allocated is freed when it returns. */
	struct ir_register *first_top = NULL;

	if (instance->exit && instance->body->allocates) {
		first_top = register_create(lowering->kernel, TYPE_U32);
		build_set(builder, first_top, build_get(builder, lowering->stack.top));
	}
	for (uint32_t i = 0; i < instance->body->statements.count; i++)
		lower_statement(lowering, &instance->body->statements.items[i]);

	if (instance->exit) {
		continue_in(lowering, instance->exit);
		builder->line = call->line;
		fetch_addressed_results(lowering);
		if (first_top)
			build_set(builder, lowering->stack.top, build_get(builder, first_top));
	} else {
		build(builder, OP_RETURN, TYPE_NONE, NO_OPERANDS);
	}
	lowering->instance = instance->caller;
	lowering->statement = call;
	lowering->mnemonic = mnemonic;
}

static void place_thread_variables(struct lowering *lowering)
{
	FOR_EACH (variable, &lowering->module->thread_variables)
		if (is_variable_in(variable, SPACE_LOCAL))
			lowering->module_slots[variable->index].frame_offset =
				extend_frame(lowering, lowering->root, variable);
}

void lower_kernel(struct kernel *kernel, const struct ptx_module *module,
		  const struct symbol *function)
{
	struct builder builder = { .kernel = kernel, .line = function->line };
	struct lowering lowering = {
		.translation = kernel->translation,
		.module = module,
		.kernel = kernel,
		.builder = &builder,
		.dynamic_shared_offset = value_constant(kernel, TYPE_U32, 0),
		.local_bytes = value_constant(kernel, TYPE_U32, 0),
		.carry = register_create(kernel, TYPE_PRED),
		.last_error = register_create(kernel, TYPE_U32),
		.module_slots = NEW_ARRAY(kernel->translation, struct slot, module->thread_places),
	};

	plan_inlining(&lowering, function);
	start_block(&lowering, NULL);
	build_set(&builder, lowering.last_error, build_constant(&builder, TYPE_U32, 0));
	lowering.root = instance_create(&lowering, function);
	place_thread_variables(&lowering);
	start_stack(&lowering);
	lower_instance(&lowering, lowering.root);
	lower_subroutines(&lowering);
	finish_stack(&lowering);
	finish_memory_layout(&lowering);
}
