#include "rewrite/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

#include "lib/scan.h"

/* Takes the planned file's bytes, in order. */
typedef bool byte_sink(void *context, const void *data, size_t size, struct error *error);

void plan_add(struct plan *plan, uint64_t offset, const void *data, uint64_t size)
{
	struct edit edit = { .offset = offset, .size = size, .data = data };

	if (size)
		LIST_ADD(NULL, &plan->edits, edit);
}

void plan_add_copy(struct plan *plan, uint64_t offset, const void *data, uint64_t size)
{
	const char *copy = arena_copy(&plan->copies, data, size);

	if (copy)
		plan_add(plan, offset, copy, size);
	else
		plan->edits.failed = true;
}

static int compare_edits(const void *left, const void *right)
{
	const struct edit *first = left;
	const struct edit *second = right;

	return (first->offset > second->offset) - (first->offset < second->offset);
}

bool plan_finish(struct plan *plan, const char *path, struct error *error)
{
	struct edit *edits = plan->edits.items;
	size_t count = plan->edits.count;

	if (plan->edits.failed)
		return error_set(error, path, ENOMEM, "cannot go on");
	if (count)
		qsort(edits, count, sizeof *edits, compare_edits);
	for (size_t index = 1; index < count; index++)
		if (edits[index].offset - edits[index - 1].offset < edits[index - 1].size)
			return error_set(error, path, 0, "is damaged: two of its parts overlap");
	return true;
}

/* Send the bytes from START to END, which no edit touches. */
static bool send_unedited(const struct plan *plan, uint64_t start, uint64_t end, byte_sink *sink,
			  void *context, struct error *error)
{
	static const uint8_t zeros[4096];

	while (start < end) {
		bool in_base = start < plan->base_size;
		uint64_t size = MIN(end - start, in_base ? MIN(plan->base_size - start, SCAN_WINDOW)
							 : sizeof zeros);

		if (!sink(context, in_base ? plan->base + start : zeros, size, error))
			return false;
		if (size == SCAN_WINDOW)
			scan_forget(plan->base + start, size);
		start += size;
	}
	return true;
}

static bool send_file(const struct plan *plan, byte_sink *sink, void *context, struct error *error)
{
	uint64_t position = 0;

	FOR_EACH (edit, &plan->edits) {
		if (!send_unedited(plan, position, edit.offset, sink, context, error) ||
		    !sink(context, edit.data, edit.size, error))
			return false;
		position = edit.offset + edit.size;
	}
	return send_unedited(plan, position, plan->base_size, sink, context, error);
}

struct splice {
	struct plan *plan;
	uint64_t offset;
};

static bool splice_bytes(void *context, const void *data, size_t size, struct error *error)
{
	struct splice *splice = context;

	(void)error;
	plan_add(splice->plan, splice->offset, data, size);
	splice->offset += size;
	return true;
}

void plan_add_plan(struct plan *plan, uint64_t offset, const struct plan *inner)
{
	struct splice splice = { plan, offset };

	send_file(inner, splice_bytes, &splice, NULL);
}

uint64_t plan_size(const struct plan *plan)
{
	size_t count = plan->edits.count;

	if (!count)
		return plan->base_size;

	const struct edit *last = &plan->edits.items[count - 1];

	return MAX(plan->base_size, last->offset + last->size);
}

static bool write_bytes(void *output, const void *data, size_t size, struct error *error)
{
	return output_write(output, data, size, error);
}

bool plan_write(const struct plan *plan, struct output_file *output, struct error *error)
{
	return send_file(plan, write_bytes, output, error);
}

static bool hash_bytes(void *state, const void *data, size_t size, struct error *error)
{
	return XXH64_update(state, data, size) == XXH_OK ||
	       error_set(error, NULL, 0, "cannot hash");
}

bool plan_hash(const struct plan *plan, uint64_t *hash, struct error *error)
{
	XXH64_state_t *state = XXH64_createState();

	if (!state)
		return error_set(error, NULL, ENOMEM, "cannot hash");
	XXH64_reset(state, 0);

	bool hashed = send_file(plan, hash_bytes, state, error);

	*hash = XXH64_digest(state);
	XXH64_freeState(state);
	return hashed;
}

void plan_release(struct plan *plan)
{
	LIST_RELEASE(&plan->edits);
	arena_release(&plan->copies);
}
