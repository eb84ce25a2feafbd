/*
 * Prepare the thread form. Without inline PTX, find_uniformity and plan_progress have treated the
 * whole block as one group, and this turns what they found into what emit/thread-form.c needs.
 */
#include "translate/builder.h"
#include "translate/launch.h"
#include "translate/passes/passes.h"

/* A CPU's compiler splits the kernel at each, which past this takes minutes or fails. */
enum {
	FEW_BARRIERS = 48
};

/* CUDA lets a kernel declare this much shared memory, and NVIDIA's OpenCL has no more. */
enum {
	COMMON_LOCAL_BYTES = 48 << 10
};

/*
 * With inline PTX the GPU itself lets all threads run, if its compiler sees that a loop waits.
 * That misses some, whose lanes then keep the rest of their warp from ever running.
 */
void give_way_in_waiting_loops(struct kernel *kernel)
{
	FOR_EACH_BLOCK (block, kernel)
		if (is_loop_header(block) && block->loop->waits) {
			struct builder builder = builder_before(kernel, block->loop->latch->last);

			build(&builder, OP_GIVE_WAY, TYPE_NONE, NO_OPERANDS);
		}
}

static bool ends_some_threads(const struct block *block)
{
	bool returns = block->last->op == OP_RETURN && !is_bare_return(block);

	for (uint32_t i = 0; i < block->successor_count; i++)
		returns |= is_bare_return(block->successors[i]);
	return returns && (block->is_divergent || block->next_waiting);
}

/* Threads agree on whether to go round again if all are in the loop, and none leaves on its own. */
static void note_synchronising(struct kernel *kernel, struct block *block, uint32_t first_ending)
{
	uint32_t last_that_may_run_before = block->index;

	for (const struct loop *outer = block->loop; outer; outer = outer->outer)
		last_that_may_run_before = outer->latch->index;

	bool some_have_ended = first_ending < last_that_may_run_before;

	block->synchronises = true;
	block->is_unanimous = !block->frontier && !some_have_ended;
	for (struct loop *loop = block->loop; loop; loop = loop->outer) {
		loop->synchronises = true;
		loop->needs_vote = loop->latch->next_waiting || some_have_ended;
		kernel->counts_votes |= loop->needs_vote;
	}
}

static bool has_room_to_exchange(const struct kernel *kernel)
{
	uint32_t declared = kernel->signature->max_threads;
	uint32_t threads = declared ? MIN(declared, BLOCK_THREAD_LIMIT) : BLOCK_THREAD_LIMIT;

	return align_up(kernel->shared_bytes, LAUNCH_VECTOR_ALIGNMENT) +
		       launch_exchange_bytes(threads) <
	       COMMON_LOCAL_BYTES;
}

void plan_convergence(struct kernel *kernel)
{
	uint32_t first_ending = UINT32_MAX;
	uint32_t barriers = 0;

	FOR_EACH_BLOCK (block, kernel)
		if (ends_some_threads(block))
			first_ending = MIN(first_ending, block->index);

	FOR_EACH_VALUE (value, kernel) {
		if (!synchronises(value))
			continue;
		kernel->has_barriers = true;
		if (++barriers > FEW_BARRIERS)
			kernel->flags |= KERNEL_SYNCHRONISES_OFTEN;
		note_synchronising(kernel, value->block, first_ending);
		kernel->counts_votes |= value->op == OP_BARRIER && value->type != TYPE_NONE;
		if (value->type != TYPE_NONE || kernel->counts_votes)
			kernel->flags |= KERNEL_EXCHANGES;
	}
	if ((kernel->flags & KERNEL_EXCHANGES) && !has_room_to_exchange(kernel))
		kernel->flags |= KERNEL_EXCHANGES_IN_SCRATCH;
}

/* Each thread has its own scalar for everything, declared once at the top. */
void make_values_scalar(struct kernel *kernel)
{
	for (enum special special = 0; special < SPECIAL_COUNT; special++)
		if (kernel->specials[special])
			kernel->specials[special]->shape = (struct shape){ .kind = SHAPE_UNIFORM };

	FOR_EACH_BLOCK (block, kernel) {
		block->is_waiting = false;
		FOR_EACH_INSTRUCTION (value, block) {
			value->shape = (struct shape){ .kind = SHAPE_UNIFORM };
			value->home = value->type == TYPE_NONE || value->op == OP_STORE
					      ? HOME_BLOCK
					      : HOME_GROUP;
		}
	}
}
