#include "runtime/memory/advice.h"

#include <stdlib.h>

#include "runtime/base/lock.h"
#include "runtime/base/tree.h"

/* Addresses with the same advice. Those in no stretch have none. */
struct stretch {
	uint64_t start;
	uint64_t end;
	struct advice advice;
};

static const struct advice no_advice;

static struct lock lock = LOCK_INITIALIZER(LOCK_ADVICE);
static void *stretches;

/* Stretches never overlap, so their ends put them in order. */
static int compare_ends(const void *left, const void *right)
{
	return tree_compare_numbers(((const struct stretch *)left)->end,
				    ((const struct stretch *)right)->end);
}

/* The stretch that holds ADDRESS, or else the next, or NULL. */
static struct stretch *find_from(uint64_t address)
{
	return tree_find_from(&(struct stretch){ .end = address + 1 }, &stretches, compare_ends);
}

static struct stretch *add(uint64_t start, uint64_t end, struct advice advice)
{
	struct stretch *stretch = malloc(sizeof *stretch);

	if (!stretch)
		return NULL;
	*stretch = (struct stretch){ start, end, advice };
	if (tsearch(stretch, &stretches, compare_ends))
		return stretch;
	free(stretch);
	return NULL;
}

static void drop(struct stretch *stretch)
{
	tdelete(stretch, &stretches, compare_ends);
	free(stretch);
}

static bool is_same_place(struct cudaMemLocation left, struct cudaMemLocation right)
{
	return left.type == right.type && left.id == right.id;
}

static bool is_same(const struct advice *left, const struct advice *right)
{
	return left->is_read_mostly == right->is_read_mostly && left->users == right->users &&
	       is_same_place(left->preferred, right->preferred) &&
	       is_same_place(left->prefetched, right->prefetched);
}

/* The stretch from START that ends by LIMIT, cut out or made if need be. NULL without memory. */
static struct stretch *isolate(uint64_t start, uint64_t limit)
{
	struct stretch *stretch = find_from(start);
	struct stretch *first_part;

	if (!stretch || stretch->start > start)
		return add(start, stretch ? MIN(stretch->start, limit) : limit, no_advice);
	if (stretch->start < start && !add(stretch->start, start, stretch->advice))
		return NULL;
	stretch->start = start;
	if (stretch->end <= limit)
		return stretch;
	first_part = add(start, limit, stretch->advice);
	if (first_part)
		stretch->start = limit;
	return first_part;
}

static void tidy(struct stretch *stretch)
{
	struct stretch *before = find_from(stretch->start - 1);

	if (is_same(&stretch->advice, &no_advice)) {
		drop(stretch);
	} else if (before != stretch && is_same(&before->advice, &stretch->advice)) {
		stretch->start = before->start;
		drop(before);
	}
}

bool advice_apply(struct region range, advice_change *change, struct cudaMemLocation location)
{
	uint64_t limit = range.address + range.size;
	uint64_t position = range.address;

	lock_take(&lock);
	for (struct stretch *stretch; position < limit && (stretch = isolate(position, limit));) {
		change(&stretch->advice, location);
		position = stretch->end;
		tidy(stretch);
	}
	lock_release(&lock);
	return position >= limit;
}

static void clear(struct advice *advice, struct cudaMemLocation location)
{
	(void)location;
	*advice = no_advice;
}

bool advice_forget(struct region range)
{
	return advice_apply(range, clear, (struct cudaMemLocation){ 0 });
}

static void keep_common(struct advice *common, const struct advice *other)
{
	common->is_read_mostly &= other->is_read_mostly;
	common->users &= other->users;
	if (!is_same_place(common->preferred, other->preferred))
		common->preferred = (struct cudaMemLocation){ 0 };
	if (!is_same_place(common->prefetched, other->prefetched))
		common->prefetched = (struct cudaMemLocation){ 0 };
}

struct advice advice_in_common(struct region range)
{
	uint64_t position = range.address;
	struct advice common = no_advice;

	HOLD_LOCK(&lock);
	while (position < range.address + range.size) {
		const struct stretch *stretch = find_from(position);

		if (!stretch || stretch->start > position)
			return no_advice;
		if (position == range.address)
			common = stretch->advice;
		keep_common(&common, &stretch->advice);
		position = stretch->end;
	}
	return common;
}
