#include "translate/passes/footprints.h"

#include "translate/operations.h"
#include "translate/passes/passes.h"
#include <stdlib.h>

enum {
	/* Past this many in a list, arrays are no longer told apart. */
	FOOTPRINT_LIMIT = 48,
	/* Strides and offsets beyond this are not followed, so none overflows. */
	BYTE_LIMIT = 1 << 30,
	/* A multiple that is known only at the launch, as when each thread has its own row. */
	STRIDE_OF_ROWS = BYTE_LIMIT,
	STRIDE_UNKNOWN,
};

/* The root of constant addresses. */
static const struct value zero = { .op = OP_CONSTANT };

static bool is_small(int64_t bytes)
{
	return bytes > -BYTE_LIMIT && bytes < BYTE_LIMIT;
}

static int64_t stride_of(const int64_t *strides, const struct value *value)
{
	if (value->op == OP_SPECIAL)
		return value->special == SPECIAL_THREAD_X || value->special == SPECIAL_LANE;
	return value->block ? strides[value->id] : 0;
}

static int64_t arithmetic_stride(const int64_t *strides, const struct value *value)
{
	const struct value *factor = value->operands[1];
	int64_t left = stride_of(strides, value->operands[0]);
	int64_t right = stride_of(strides, factor);
	int64_t stride;

	if (!is_small(left) || !is_small(right))
		return left && right ? STRIDE_UNKNOWN : MAX(left, right);
	if (value->op != OP_MULTIPLY)
		stride = value->op == OP_ADD ? left + right : left - right;
	else if (is_constant(factor) && is_small(signed_bits(factor)))
		stride = left * signed_bits(factor);
	else
		return left && right ? STRIDE_UNKNOWN : left || right ? STRIDE_OF_ROWS : 0;
	return is_small(stride) ? stride : STRIDE_UNKNOWN;
}

/* The number of a thread's warp, and its place in it. */
static int64_t bits_stride(const struct footprints *footprints, const struct value *value)
{
	uint64_t bits = value->operands[1]->bits;

	if (footprints->threads != WARP_SIZE)
		return STRIDE_UNKNOWN;
	if (value->op == OP_SHIFT_RIGHT)
		return bits >= (uint32_t)__builtin_ctz(WARP_SIZE) ? 0 : STRIDE_UNKNOWN;
	if (bits % WARP_SIZE == 0)
		return 0;
	return bits % WARP_SIZE == WARP_SIZE - 1 ? 1 : STRIDE_UNKNOWN;
}

static int64_t compute_stride(const struct footprints *footprints, const struct value *value)
{
	const int64_t *strides = footprints->strides;

	if ((value->op == OP_SHIFT_RIGHT || value->op == OP_AND) &&
	    is_constant(value->operands[1]) && stride_of(strides, value->operands[0]) == 1)
		return bits_stride(footprints, value);
	if (value->op == OP_ADD || value->op == OP_SUBTRACT || value->op == OP_MULTIPLY)
		return arithmetic_stride(strides, value);
	if (value->op == OP_RESIZE && type_bits(value->type) >= 32)
		return stride_of(strides, value->operands[0]);
	if (value->op == OP_PHI && is_loop_header(value->block))
		return stride_of(strides, value->operands[0]);
	if (value_effect(value) == EFFECT_WRITES)
		return STRIDE_UNKNOWN;
	/* It finds a thread's row. */
	if (computes(value, OPERATION__small_quotient))
		return 0;

	int64_t common = value->op == OP_PHI ? stride_of(strides, value->operands[0]) : 0;

	for (uint32_t i = 0; i < value->operand_count; i++)
		if (stride_of(strides, value->operands[i]) != common)
			return STRIDE_UNKNOWN;
	return common;
}

static const struct value *compute_warp(const struct footprints *footprints,
					const struct value *value)
{
	const struct value *warp = NULL;

	if (value->op == OP_SHIFT_RIGHT && is_constant(value->operands[1]) &&
	    value->operands[1]->bits == (uint32_t)__builtin_ctz(WARP_SIZE) &&
	    stride_of(footprints->strides, value->operands[0]) == 1)
		return value;
	if (value->op != OP_ADD && value->op != OP_MULTIPLY && value->op != OP_RESIZE &&
	    value->op != OP_PHI)
		return NULL;
	for (uint32_t i = 0; i < value->operand_count && !warp; i++)
		warp = footprints->warps[value->operands[i]->id];
	return warp;
}

struct footprints footprints_start(const struct kernel *kernel, uint32_t threads)
{
	struct footprints footprints = {
		.translation = kernel->translation,
		.strides = NEW_ARRAY(kernel->translation, int64_t, kernel->value_count),
		.warps = NEW_ARRAY(kernel->translation, const struct value *, kernel->value_count),
		.threads = threads,
	};

	FOR_EACH_VALUE (value, kernel) {
		footprints.strides[value->id] = compute_stride(&footprints, value);
		footprints.warps[value->id] = compute_warp(&footprints, value);
		footprints.has_fence |= value->op == OP_FENCE;
	}
	return footprints;
}

bool leaves_footprint(const struct value *value)
{
	return accesses_memory(value) && others_may_change(value);
}

static uint64_t common_divisor(uint64_t left, uint64_t right)
{
	return right ? common_divisor(right, left % right) : left;
}

struct footprint footprint_of(const struct footprints *footprints, const struct value *access)
{
	const struct value *address = access->operands[0];
	int64_t stride = stride_of(footprints->strides, address);
	struct footprint footprint = {
		.op = access->op,
		.space = access->access.space,
		.array = access->access.array,
		.is_volatile = access->access.is_volatile && access->op != OP_ATOMIC,
		.is_irregular = !stride || stride == STRIDE_UNKNOWN,
		.is_uniform = !stride,
		.sole = access,
		.warp = footprints->warps[address->id],
		.root = address,
		.bytes = access->access.count * type_bytes(access->type),
	};

	if (is_constant(address) && is_small(signed_bits(address))) {
		footprint.root = &zero;
		footprint.low = footprint.high = signed_bits(address);
	} else if (address->op == OP_ADD && is_constant(address->operands[1]) &&
		   is_small(signed_bits(address->operands[1]))) {
		footprint.root = address->operands[0];
		footprint.low = footprint.high = signed_bits(address->operands[1]);
	}
	for (const struct loop *loop = access->block->loop; loop; loop = loop->outer) {
		int64_t step;

		if (find_step(loop, address, &step) && step && is_small(step)) {
			footprint.spacing = common_divisor(footprint.spacing, llabs(step));
			footprint.high = BYTE_LIMIT;
		}
	}
	return footprint;
}

static struct footprint unite(struct footprint united, const struct footprint *other)
{
	united.is_volatile |= other->is_volatile;
	united.is_irregular |= other->is_irregular;
	united.is_uniform |= other->is_uniform;
	united.sole = united.sole == other->sole ? united.sole : NULL;
	united.warp = united.warp == other->warp ? united.warp : NULL;
	united.root = united.root == other->root ? united.root : NULL;
	if (!united.root)
		return united;
	united.spacing = common_divisor(common_divisor(united.spacing, other->spacing),
					llabs(united.low - other->low));
	united.low = MIN(united.low, other->low);
	united.high = MAX(united.high, other->high);
	united.bytes = MAX(united.bytes, other->bytes);
	return united;
}

static bool are_equal(const struct footprint *left, const struct footprint *right)
{
	return left->is_volatile == right->is_volatile && left->warp == right->warp &&
	       left->is_irregular == right->is_irregular && left->is_uniform == right->is_uniform &&
	       left->sole == right->sole && left->root == right->root && left->low == right->low &&
	       left->high == right->high && left->spacing == right->spacing &&
	       left->bytes == right->bytes;
}

bool footprints_add(const struct footprints *footprints, footprint_list *list,
		    const struct footprint *added)
{
	bool is_full = list->count >= FOOTPRINT_LIMIT;

	for (uint32_t i = 0; i < list->count; i++) {
		struct footprint *known = &list->items[i];
		struct footprint earlier = *known;

		if (known->op != added->op || known->space != added->space ||
		    known->array != added->array)
			continue;
		*known = unite(earlier, added);
		return !are_equal(known, &earlier);
	}

	struct footprint footprint = *added;

	if (is_full && added->array != ARRAY_UNKNOWN) {
		footprint.array = ARRAY_UNKNOWN;
		return footprints_add(footprints, list, &footprint);
	}
	APPEND(footprints->translation, list, footprint);
	return true;
}

/* Whether each thread keeps to bytes of its own; or in a block, each warp to a part of its own. */
static bool is_private(const struct footprints *footprints, const struct footprint *footprint)
{
	if (footprints->threads > WARP_SIZE && footprint->warp &&
	    (!footprint->root || !footprint->spacing))
		return true;
	if (!footprint->root || footprint->is_irregular)
		return false;

	int64_t stride = llabs(stride_of(footprints->strides, footprint->root));

	return stride == STRIDE_OF_ROWS ||
	       footprint->high - footprint->low + footprint->bytes <= stride ||
	       (footprint->bytes <= stride &&
		footprint->spacing >= (uint64_t)stride * footprints->threads);
}

/* A warp that orders its accesses may well be given one array through two parameters. */
static bool may_overlap(const struct footprints *footprints, const struct footprint *left,
			const struct footprint *right)
{
	if (left->space != right->space && left->space != SPACE_GENERIC &&
	    right->space != SPACE_GENERIC)
		return false;
	if (left->array == right->array || left->array == ARRAY_UNKNOWN ||
	    right->array == ARRAY_UNKNOWN)
		return true;
	return left->space != SPACE_SHARED && right->space != SPACE_SHARED &&
	       footprints->threads == WARP_SIZE &&
	       (footprints->has_fence || (left->is_volatile && right->is_volatile));
}

/* Two stores count if one may be meant to replace the other: not if both only scatter. */
static bool may_overwrite(const struct footprint *left, const struct footprint *right)
{
	if (left->sole == right->sole || left->array != right->array)
		return false;
	if (left->root && left->root == right->root)
		return left->is_irregular && left->low <= right->high && right->low <= left->high;
	return left->is_irregular != right->is_irregular || left->is_uniform || right->is_uniform;
}

static bool order_matters(const struct footprint *left, const struct footprint *right)
{
	if (left->op == OP_LOAD || right->op == OP_LOAD)
		return left->op != right->op;
	if (left->op != right->op)
		return left->space == SPACE_SHARED || left->is_volatile || right->is_volatile;
	return left->op == OP_STORE && may_overwrite(left, right);
}

bool footprints_meet(const struct footprints *footprints, const footprint_list *list,
		     const struct footprint *access)
{
	FOR_EACH (other, list) {
		if (!order_matters(&other, access) || !may_overlap(footprints, &other, access))
			continue;

		struct footprint both = unite(other, access);

		if (!is_private(footprints, &both))
			return true;
	}
	return false;
}
