/* An object file: what it uses of CUDA, and the plan of its patched form. */
#ifndef COCL_REWRITE_OBJECT_H
#define COCL_REWRITE_OBJECT_H

#include "rewrite/plan.h"
#include "rewrite/survey.h"

#define OBJECT_BUNDLE_SECTION ".cocl.kernels"

/* Zero it, and open its image. Release it whatever the result. */
struct object_patch {
	struct image image;
	struct survey survey;
	const Elf64_Shdr *symbols;	       /* or NULL */
	const Elf64_Shdr *wrapper_relocations; /* or NULL */
	LIST(uint64_t) wrappers;	       /* the offsets of those that take the bundle */
	struct buffer bundle;
	bool has_new_imports;
	struct buffer *grown; /* for each section: its new bytes, or none */
	struct buffer tail;   /* all that follows the original */
	struct plan plan;
};

/* Fill in the survey, but for the functions' `api`: other objects may tell the toolkit. */
bool object_survey(struct object_patch *object, struct error *error);

/* Given a complete survey and the bundle, finish the plan. */
bool object_plan(struct object_patch *object, struct error *error);

void object_release(struct object_patch *object);

#endif
