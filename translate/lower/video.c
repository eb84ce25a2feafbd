/*
 * The video instructions. Each takes bytes, halves or words out of its operands, extends them, and
 * computes with no overflow. The result is then clamped, and merged with the last operand.
 *
 * Today's GPUs emulate these, and some scalar forms then differ from the manual. A program may
 * count on either result, so those forms are refused.
 */
#include <string.h>

#include "translate/lower/compute.h"

struct video {
	struct lowering *lowering;
	const char *operation; /* its name, without the "v" and the count */
	uint32_t count;	       /* of elements */
	enum type wide;	       /* in which it is computed */
	bool signed_result;
	bool signed_inputs[2];
	bool saturates;
	const char *option; /* a comparison, or the mode of a shift */
	bool accumulates;   /* its elements are added to the last operand */
};

/* An operand such as %r1.b3 or %r1.h10. Its digits are indices, with the lowest element's last. */
struct selection {
	struct operand operand;
	uint32_t bits;
	const char *digits; /* NULL if there is no selector */
};

static struct selection select_operand(const struct video *video, uint32_t index)
{
	struct lowering *lowering = video->lowering;
	struct selection selection = { *operand_at(lowering, index), 32 / video->count, NULL };
	const char *name = selection.operand.kind == OPERAND_NAME ? selection.operand.name : "";
	const char *dot = strrchr(name, '.');

	if (!dot || (dot[1] != 'b' && dot[1] != 'h'))
		return selection;
	selection.operand.name = translation_copy(lowering->translation, name, dot - name);
	selection.bits = dot[1] == 'b' ? 8 : 16;
	selection.digits = dot + 2;

	/* A packed instruction picks its inputs from both operands together. */
	uint32_t choices = (video->count > 1 && index ? 64 : 32) / selection.bits;
	size_t length = strlen(selection.digits);
	bool valid = (video->count == 1 || selection.bits * video->count == 32) && length &&
		     (index ? length == video->count : length <= video->count);

	for (size_t i = 0; i < length; i++)
		valid &= (uint32_t)(selection.digits[i] - '0') < choices;
	if (!valid)
		fail_statement(lowering, "an operand's selector is not valid");
	return selection;
}

static struct value *wide_constant(const struct video *video, int64_t number)
{
	return build_constant(video->lowering->builder, video->wide, (uint64_t)number);
}

static struct value *read_input(const struct video *video, uint32_t side, uint32_t element)
{
	struct selection selection = select_operand(video, 1 + side);
	uint32_t start =
		(selection.digits ? (uint32_t)(selection.digits[video->count - 1 - element] - '0')
				  : element) *
		selection.bits;
	uint32_t source = video->count > 1 && selection.digits ? start / 32 : side;
	struct operand operand = select_operand(video, 1 + source).operand;
	struct value *word = read_operand(video->lowering, &operand, TYPE_U32);
	struct builder *builder = video->lowering->builder;
	enum type type = video->signed_inputs[side] ? TYPE_S32 : TYPE_U32;

	word = build_with_constant(builder, DO(_shl), type, word, 32 - start % 32 - selection.bits);
	word = build_with_constant(builder, DO(_shr), type, word, 32 - selection.bits);
	return build_resize(builder, word, type, type_bits(video->wide));
}

static struct value *shift(const struct video *video, struct value *left, struct value *count)
{
	struct builder *builder = video->lowering->builder;

	count = !strcmp(video->option, "clamp")
			? build_with_constant(builder, DO(min), video->wide, count, 32)
			: build_with_constant(builder, DO(and), video->wide, count, 31);
	return COMPUTE(builder, !strcmp(video->operation, "shl") ? DO(_shl) : DO(_shr), video->wide,
		       left, count);
}

static struct value *compute(const struct video *video, struct value *left, struct value *right)
{
	struct builder *builder = video->lowering->builder;
	const char *operation = video->operation;
	enum type wide = video->wide;

	if (is_one_of(operation, "shl|shr"))
		return shift(video, left, right);
	if (!strcmp(operation, "absdiff"))
		return COMPUTE(builder, DO(abs), wide,
			       COMPUTE(builder, DO(sub), wide, left, right));
	if (!strcmp(operation, "set")) {
		struct operation_request test =
			request_with(OPERATION_setp, modifier_named(video->option));

		return COMPUTE(builder, DO(selp), wide, wide_constant(video, 1),
			       wide_constant(video, 0), COMPUTE(builder, test, wide, left, right));
	}
	if (strcmp(operation, "avrg") != 0)
		return COMPUTE(builder, request_with(operation_named(operation), MODIFIER_none),
			       wide, left, right);

	/* A half is rounded away from zero. */
	struct value *sum = COMPUTE(builder, DO(add), wide, left, right);
	struct value *raised = COMPUTE(builder, DO(selp), wide,
				       build_with_constant(builder, DO(add), wide, sum, 1), sum,
				       build_with_constant(builder, DO(setp, ge), wide, sum, 0));

	return build_with_constant(builder, DO(_shr), wide, raised, 1);
}

static struct value *saturate(const struct video *video, struct value *value, uint32_t bits)
{
	struct builder *builder = video->lowering->builder;
	int64_t limit = INT64_C(1) << (bits - video->signed_result);

	if (!video->saturates)
		return value;
	value = COMPUTE(builder, DO(min), video->wide, value, wide_constant(video, limit - 1));
	return COMPUTE(builder, DO(max), video->wide, value,
		       wide_constant(video, video->signed_result ? -limit : 0));
}

/* Fold one element's VALUE into RESULT, which began as the last operand. */
static struct value *merge(const struct video *video, struct value *result, struct value *value,
			   uint32_t start, uint32_t bits)
{
	struct builder *builder = video->lowering->builder;

	value = build_zero_resize(builder, value, 32);
	if (video->accumulates)
		return COMPUTE(builder, DO(add), TYPE_U32, result, value);
	return COMPUTE(builder, DO(bfi), TYPE_B32, value, result,
		       build_constant(builder, TYPE_U32, start),
		       build_constant(builder, TYPE_U32, bits));
}

static struct video take_video(struct lowering *lowering)
{
	struct mnemonic *mnemonic = &lowering->mnemonic;
	size_t length = strcspn(mnemonic->name, "24");
	struct video video = {
		.lowering = lowering,
		.operation =
			translation_copy(lowering->translation, mnemonic->name + 1, length - 1),
		.count = mnemonic->name[length] ? (uint32_t)(mnemonic->name[length] - '0') : 1,
		.saturates = take_modifier(lowering, "sat"),
	};
	bool compares = !strcmp(video.operation, "set");

	if (mnemonic->type_count != (compares ? 2 : 3))
		fail_unsupported(lowering);
	for (uint32_t i = 0; i < mnemonic->type_count; i++)
		if (mnemonic->types[i] != TYPE_U32 && mnemonic->types[i] != TYPE_S32)
			fail_unsupported(lowering);
	video.wide = video.count == 1 ? TYPE_S64 : TYPE_S32;
	video.signed_result = !compares && mnemonic->types[0] == TYPE_S32;
	video.signed_inputs[0] = mnemonic->types[mnemonic->type_count - 2] == TYPE_S32;
	video.signed_inputs[1] = mnemonic->types[mnemonic->type_count - 1] == TYPE_S32;
	mnemonic->type_count = 0;
	if (compares)
		video.option = need_modifier(lowering, "eq|ne|lt|le|gt|ge");
	if (is_one_of(video.operation, "shl|shr"))
		video.option = need_modifier(lowering, "clamp|wrap");
	return video;
}

static bool saturates_as_documented(const struct video *video)
{
	return video->signed_result && video->signed_inputs[0] && video->signed_inputs[1] &&
	       !is_one_of(video->operation, "shl|shr");
}

void lower_video(struct lowering *lowering)
{
	struct video video = take_video(lowering);
	struct selection target = select_operand(&video, 0);

	if (video.count == 1 &&
	    (target.digits || (video.saturates && !saturates_as_documented(&video))))
		fail_unsupported(lowering);
	video.accumulates = take_modifier(lowering, "add");

	uint32_t operand_count = video.count > 1 || video.accumulates ? 4 : 3;

	expect_operands(lowering, operand_count, operand_count);

	struct value *result = operand_count == 4 ? read_at(lowering, 3, TYPE_U32)
						  : build_constant(lowering->builder, TYPE_U32, 0);

	for (uint32_t i = 0; i < video.count; i++) {
		if (target.digits && !strchr(target.digits, '0' + (int)i))
			continue;

		struct value *left = read_input(&video, 0, i);
		struct value *value = compute(&video, left, read_input(&video, 1, i));

		result = merge(&video, result, saturate(&video, value, target.bits),
			       i * target.bits, target.bits);
	}
	write_operand(lowering, &target.operand, TYPE_U32, result);
}

/* A negated operand is refused when it is read. */
void lower_video_multiply_add(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	struct video video = take_video(lowering);

	if (video.saturates)
		fail_unsupported(lowering);
	expect_operands(lowering, 4, 4);
	video.wide = TYPE_S32;

	struct value *left = read_input(&video, 0, 0);
	struct value *sum = COMPUTE(builder, DO(mul, lo), TYPE_U32, left, read_input(&video, 1, 0));

	sum = COMPUTE(builder, DO(add), TYPE_U32, sum, read_at(lowering, 3, TYPE_U32));
	if (take_modifier(lowering, "po"))
		sum = build_with_constant(builder, DO(add), TYPE_U32, sum, 1);
	write_result(lowering, TYPE_U32, sum);
}
