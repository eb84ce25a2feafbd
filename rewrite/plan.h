/*
 * A file that is yet to be written: a base, and edits that overwrite it or follow it. Patching and
 * undoing are both plans. When memory runs out, plan_finish says so.
 */
#ifndef COCL_REWRITE_PLAN_H
#define COCL_REWRITE_PLAN_H

#include "lib/buffer.h"
#include "lib/file.h"
#include "lib/list.h"

struct edit {
	uint64_t offset;
	uint64_t size;
	const void *data;
};

/* Zero bytes fill any gap between the edits that follow the base. */
struct plan {
	const uint8_t *base; /* in a mapped file */
	uint64_t base_size;
	LIST(struct edit) edits;
	struct arena copies;
};

/* DATA must outlive the plan. */
void plan_add(struct plan *plan, uint64_t offset, const void *data, uint64_t size);
void plan_add_copy(struct plan *plan, uint64_t offset, const void *data, uint64_t size);

/* Add the whole of the file that a finished plan gives. What it points at must outlive PLAN. */
void plan_add_plan(struct plan *plan, uint64_t offset, const struct plan *inner);

/* Sort the edits, and check that none overlap. PATH is for messages. */
bool plan_finish(struct plan *plan, const char *path, struct error *error);

/* These need a finished plan. The hash is XXH64 of the planned file, with seed 0. */
uint64_t plan_size(const struct plan *plan);
bool plan_write(const struct plan *plan, struct output_file *output, struct error *error);
bool plan_hash(const struct plan *plan, uint64_t *hash, struct error *error);

void plan_release(struct plan *plan);

#endif
