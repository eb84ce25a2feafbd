/*
 * The hooks, which the compiler's own code calls, stand around the one that names itself, in an
 * order that CUDA 11, 12 and 13 share. Each must also read as many arguments as it should, and
 * get cudart's state if it should. stripped-callers.c then checks how the program calls them.
 */
#include <string.h>

#include "rewrite/stripped.h"

/* A function that only passes a launch on has no more than a frame and a jump. */
#define LAUNCH_SIZE_LIMIT 32

struct hook {
	const char *name;
	unsigned int arguments; /* in registers */
	bool gets_state;	/* in every release */
	bool optional;		/* some releases lack it */
};

/* Downwards from the named hook. */
static const struct hook hooks_before[] = {
	{ "__cudaRegisterFunction", 6, true, false },
	{ "__cudaRegisterSurface", 6, true, true },
	{ "__cudaRegisterTexture", 6, true, true },
	{ "__cudaRegisterHostVar", 4, true, false },
	{ "__cudaRegisterManagedVar", 6, true, false },
	{ "__cudaRegisterVar", 6, true, false },
	{ "__cudaUnregisterFatBinary", 1, true, false },
	{ "__cudaRegisterFatBinaryEnd", 1, true, false },
	{ "__cudaRegisterFatBinary", 1, true, false },
};

static const struct hook hooks_after[] = {
	{ "__cudaPushCallConfiguration", 6, false, false },
	{ "__cudaPopCallConfiguration", 4, false, false },
};

/* CUDA 12 added these, with the functions that pass a launch on between them. */
static const struct hook kernel_hook = { "__cudaGetKernel", 2, false, true };
static const struct hook table_hook = { "__cudaRegisterUnifiedTable", 5, true, true };

/* The nameless routine STEP places from another, or NULL. */
static struct routine *neighbour(const struct stripped_cudart *cudart, struct routine *routine,
				 ptrdiff_t step)
{
	struct routine *all = cudart->map.routines.items;
	size_t index = routine - all + step;

	if (index >= cudart->map.routines.count || all[index].name)
		return NULL;
	return &all[index];
}

static bool name_if_it_fits(struct stripped_cudart *cudart, struct routine *routine,
			    const struct hook *hook)
{
	if (!routine ||
	    decoder_count_arguments(&cudart->map.decoder, routine->address, routine->size) !=
		    hook->arguments ||
	    (hook->gets_state && !code_map_refers_to(&cudart->map, routine, cudart->state_getter)))
		return false;
	routine->name = hook->name;
	return true;
}

/* Move *LAST by STEP over each hook that is there. */
static bool name_in_order(struct stripped_cudart *cudart, struct routine **last, ptrdiff_t step,
			  const struct hook *hooks, size_t count, struct error *error)
{
	for (const struct hook *hook = hooks; hook < hooks + count; hook++) {
		if (name_if_it_fits(cudart, neighbour(cudart, *last, step), hook))
			*last += step;
		else if (!hook->optional)
			return stripped_refuse(cudart, error, "%s is not where it should be",
					       hook->name);
	}
	return true;
}

static bool name_if_it_launches(struct stripped_cudart *cudart, struct routine *routine)
{
	static const char *const names[] = { "__cudaLaunchKernel", "__cudaLaunchKernel_ptsz" };

	if (!routine || routine->size > LAUNCH_SIZE_LIMIT)
		return false;

	const struct routine *target =
		code_map_routine(&cudart->map, code_map_first_branch(&cudart->map, routine));

	for (size_t index = 0; target && target->name && index < ARRAY_SIZE(names); index++)
		if (strcmp(target->name, names[index] + strlen("__")) == 0)
			routine->name = names[index];
	return routine->name;
}

/* It calls a function whose address every API function gives to the profiler. */
static bool name_if_it_exports_tables(struct stripped_cudart *cudart, struct routine *routine)
{
	uint64_t callee = routine ? code_map_first_branch(&cudart->map, routine) : 0;
	struct reference reference = { .routine = cudart->api };

	while (callee && code_map_next_reference(&cudart->map, &reference))
		if (reference.kind == REFERENCE_ADDRESS && reference.target == callee)
			routine->name = "cudaGetExportTable";
	return routine && routine->name;
}

bool stripped_name_hooks(struct stripped_cudart *cudart, struct error *error)
{
	struct routine *first = cudart->hooks;
	struct routine *last = cudart->hooks;

	if (!name_in_order(cudart, &first, -1, hooks_before, ARRAY_SIZE(hooks_before), error) ||
	    !name_in_order(cudart, &last, 1, hooks_after, ARRAY_SIZE(hooks_after), error))
		return false;
	if (name_if_it_exports_tables(cudart, neighbour(cudart, first, -1)))
		first--;
	if (name_if_it_launches(cudart, neighbour(cudart, last, 2))) {
		name_if_it_fits(cudart, neighbour(cudart, last, 1), &kernel_hook);
		last += 2;
		while (name_if_it_launches(cudart, neighbour(cudart, last, 1)) ||
		       name_if_it_fits(cudart, neighbour(cudart, last, 1), &table_hook))
			last++;
	}
	cudart->hooks = first;
	cudart->hooks_end = last + 1;
	return true;
}
