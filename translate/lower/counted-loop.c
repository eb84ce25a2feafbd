/* A loop within one instruction, which keeps the code of a long one short. */
#include "translate/lower/compute.h"

struct value *counted_loop_open(struct lowering *lowering, struct counted_loop *loop,
				struct value *count)
{
	struct builder *builder = lowering->builder;
	struct block *body = block_create(lowering->kernel);

	loop->counter = register_create(lowering->kernel, TYPE_U32);
	loop->header = block_create(lowering->kernel);
	loop->exit = block_create(lowering->kernel);
	build_set(builder, loop->counter, build_constant(builder, TYPE_U32, 0));
	continue_in(lowering, loop->header);
	build_branch(
		builder,
		COMPUTE(builder, DO(setp, lt), TYPE_U32, build_get(builder, loop->counter), count),
		body, loop->exit);
	start_block(lowering, body);
	return build_get(builder, loop->counter);
}

void counted_loop_close(struct lowering *lowering, const struct counted_loop *loop)
{
	struct builder *builder = lowering->builder;

	build_set(builder, loop->counter,
		  build_with_constant(builder, DO(add), TYPE_U32, build_get(builder, loop->counter),
				      1));
	build_jump(builder, loop->header);
	start_block(lowering, loop->exit);
}
