/* Check the names of a stripped cudart's functions against the code that calls them. */
#include <inttypes.h>
#include <string.h>

#include "libfatbin/fatbin.h"
#include "rewrite/stripped.h"

/* A hook that we do not know would come after those that we do, and internal functions later. */
#define UNKNOWN_HOOK_LIMIT 4

/* What one function of the program does. */
struct caller {
	uint64_t unknown_callee;
	bool takes_wrapper;
	bool has_minus_one; /* the thread limit that comes with every kernel's name */
	bool registers_module;
	bool unregisters_module;
	bool registers_kernel;
};

/* The hook at ADDRESS, or the nameless function there that might be exported; else NULL. */
static const struct routine *find_doubtful(const struct stripped_cudart *cudart, uint64_t address)
{
	const struct routine *routine = code_map_routine(&cudart->map, address);

	if (!routine || routine->kind == ROUTINE_PROGRAM)
		return NULL;
	if (routine >= cudart->hooks && routine - cudart->hooks_end < UNKNOWN_HOOK_LIMIT)
		return routine;
	return routine >= cudart->api && routine < cudart->api_end && !routine->name ? routine
										     : NULL;
}

static bool is_doubtful(const struct code_map *map, uint64_t address, const void *context)
{
	const struct stripped_cudart *cudart = context;

	(void)map;
	return address >= MIN(cudart->hooks, cudart->api)->address &&
	       address <= MAX(cudart->hooks_end, cudart->api_end)[-1].address &&
	       find_doubtful(cudart, address);
}

static void note_reference(const struct stripped_cudart *cudart, const struct reference *reference,
			   struct caller *caller)
{
	if (reference->kind == REFERENCE_NUMBER) {
		caller->has_minus_one |= (uint32_t)reference->target == UINT32_MAX;
		return;
	}

	struct reader bytes = image_read_at(cudart->map.image, reference->target);
	const struct routine *callee = find_doubtful(cudart, reference->target);

	caller->takes_wrapper |= reader_u32(&bytes) == FATBIN_WRAPPER_MAGIC;
	if (callee && !callee->name) {
		caller->unknown_callee = callee->address;
	} else if (callee) {
		caller->registers_module |= strcmp(callee->name, "__cudaRegisterFatBinary") == 0;
		caller->unregisters_module |=
			strcmp(callee->name, "__cudaUnregisterFatBinary") == 0;
		caller->registers_kernel |= strcmp(callee->name, "__cudaRegisterFunction") == 0;
	}
}

static bool check_caller(struct stripped_cudart *cudart, const struct routine *routine,
			 struct error *error)
{
	struct reference reference = { .routine = routine };
	struct caller caller = { 0 };

	while (code_map_next_reference(&cudart->map, &reference))
		note_reference(cudart, &reference, &caller);
	if (caller.unknown_callee)
		return stripped_refuse(cudart, error,
				       "the code at %#" PRIx64
				       " uses a nameless function at %#" PRIx64,
				       routine->address, caller.unknown_callee);
	if ((caller.registers_module && !caller.takes_wrapper) ||
	    (caller.registers_module && caller.unregisters_module) ||
	    (caller.registers_kernel && !caller.has_minus_one))
		return stripped_refuse(cudart, error,
				       "the code at %#" PRIx64
				       " does not register as a compiler's does",
				       routine->address);
	return true;
}

bool stripped_check_callers(struct stripped_cudart *cudart, struct error *error)
{
	const struct routine *all = cudart->map.routines.items;

	for (size_t index = 0; index < cudart->map.routines.count; index++)
		if (all[index].kind == ROUTINE_PROGRAM &&
		    code_map_may_refer(&cudart->map, &all[index], is_doubtful, cudart) &&
		    !check_caller(cudart, &all[index], error))
			return false;
	return true;
}
