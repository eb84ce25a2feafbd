/*
 * What a number of accesses touch, and whether one thread's may meet another's. Accesses that meet
 * with no barrier between them are a race, which CUDA does not define and a GPU's timing may hide.
 */
#ifndef COCL_TRANSLATE_PASSES_FOOTPRINTS_H
#define COCL_TRANSLATE_PASSES_FOOTPRINTS_H

#include "translate/ir.h"

/* Accesses of one kind to one array. */
struct footprint {
	enum opcode op;
	enum space space;
	uint32_t array;
	bool is_volatile;
	bool is_irregular;	  /* one of them may give two threads the same address */
	bool is_uniform;	  /* one of them gives all the same */
	const struct value *sole; /* the access, if there is just one */

	const struct value *warp; /* the number of the warp, if each address has a multiple of it */

	/* If ROOT is not NULL, each address is that plus an offset. */
	const struct value *root;
	int64_t low, high; /* the least offset, and the greatest */
	uint64_t spacing;  /* all differ by multiples of this */
	uint32_t bytes;	   /* of the widest access */
};

typedef LIST(struct footprint) footprint_list;

struct footprints {
	struct translation *translation;
	int64_t *strides;	    /* by value: how it grows with threadIdx.x */
	const struct value **warps; /* by value: as in a footprint */
	bool has_fence;
	uint32_t threads; /* how many neighbours in a row are looked at */
};

/* Needs find_arrays, and the spaces of accesses. */
struct footprints footprints_start(const struct kernel *kernel, uint32_t threads);

/* Whether VALUE is an access that can be part of a race. */
bool leaves_footprint(const struct value *value);

struct footprint footprint_of(const struct footprints *footprints, const struct value *access);

/* Returns whether LIST has changed. */
bool footprints_add(const struct footprints *footprints, footprint_list *list,
		    const struct footprint *added);

/* Whether one thread's ACCESS may meet another's in LIST, so that their order matters. */
bool footprints_meet(const struct footprints *footprints, const footprint_list *list,
		     const struct footprint *access);

#endif
