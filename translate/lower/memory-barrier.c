/*
 * mbarrier. Its 64 bits hold the fields below, and the phase in the top bit; after_arrival in
 * device/integer.cl updates them. The state that an arrival gives is their value before.
 */
#include "translate/lower/compute.h"

enum {
	THREAD_MASK = 0xfffff,
	BYTE_MASK = 0x1fffff, /* the count is negative if bytes come before they are expected */
	THREADS_DUE = 0,
	BYTES_DUE = 20,
	THREADS_EACH_PHASE = 42,
};

static struct value *add_field(struct builder *builder, struct value *fields, struct value *count,
			       uint64_t mask, uint32_t shift)
{
	if (!count)
		return fields;
	count = build_zero_resize(builder,
				  build_with_constant(builder, DO(and), TYPE_U32, count, mask), 64);
	return COMPUTE(builder, DO(or), TYPE_U64, fields,
		       build_with_constant(builder, DO(_shl), TYPE_U64, count, shift));
}

static struct value *arrival_fields(struct builder *builder, struct arrival arrival)
{
	struct value *fields = build_constant(builder, TYPE_U64, 0);

	fields = add_field(builder, fields, arrival.threads, THREAD_MASK, THREADS_DUE);
	fields = add_field(builder, fields, arrival.bytes, BYTE_MASK, BYTES_DUE);
	return add_field(builder, fields, arrival.leaving, THREAD_MASK, THREADS_EACH_PHASE);
}

struct value *build_arrival(struct lowering *lowering, struct address barrier,
			    struct arrival arrival)
{
	build_fence(lowering, "cta");
	return build_atomic(lowering->builder, DO(_atom, arrive), TYPE_U64, barrier,
			    arrival_fields(lowering->builder, arrival));
}

static struct value *read_expected_bytes(struct lowering *lowering, uint32_t operand)
{
	return COMPUTE(lowering->builder, DO(neg), TYPE_S32, read_at(lowering, operand, TYPE_U32));
}

static void lower_arrival(struct lowering *lowering, enum space space, bool drops)
{
	struct arrival arrival = { .threads = build_constant(lowering->builder, TYPE_U32, 1) };

	take_modifier(lowering, "noComplete");
	expect_operands(lowering, 2, 3);
	if (take_modifier(lowering, "expect_tx"))
		arrival.bytes = read_expected_bytes(lowering, 2);
	else if (lowering->statement->operands.count == 3)
		arrival.threads = read_at(lowering, 2, TYPE_U32);
	arrival.leaving = drops ? arrival.threads : NULL;
	write_result(lowering, TYPE_U64,
		     build_arrival(lowering, read_shared_address(lowering, 1, space), arrival));
}

static void lower_byte_count(struct lowering *lowering, enum space space, bool expects)
{
	expect_operands(lowering, 2, 2);

	struct value *bytes =
		expects ? read_expected_bytes(lowering, 1) : read_at(lowering, 1, TYPE_U32);

	build_arrival(lowering, read_shared_address(lowering, 0, space),
		      (struct arrival){ .bytes = bytes });
}

static void lower_initialization(struct lowering *lowering, enum space space)
{
	expect_operands(lowering, 2, 2);

	struct value *count = read_at(lowering, 1, TYPE_U32);

	build_store(lowering->builder, read_shared_address(lowering, 0, space),
		    arrival_fields(lowering->builder,
				   (struct arrival){ .threads = count, .leaving = count }));
}

static void lower_phase_test(struct lowering *lowering, enum space space)
{
	struct builder *builder = lowering->builder;
	struct value *awaited;

	expect_operands(lowering, 3, 4);
	if (take_modifier(lowering, "parity"))
		awaited = build_with_constant(builder, DO(_shl), TYPE_U32,
					      read_at(lowering, 2, TYPE_U32), 31);
	else
		awaited = COMPUTE(builder, DO(_high), TYPE_U64, read_at(lowering, 2, TYPE_U64));

	struct value *current = build_load(
		builder, address_after(builder, read_shared_address(lowering, 1, space), 4),
		TYPE_U32);

	current->access.is_volatile = true;
	build_fence(lowering, "cta");
	write_result(lowering, TYPE_PRED,
		     build_with_constant(builder, DO(setp, lt), TYPE_S32,
					 COMPUTE(builder, DO(xor), TYPE_U32, current, awaited), 0));
}

void lower_memory_barrier(struct lowering *lowering)
{
	struct builder *builder = lowering->builder;
	enum space space = take_space(lowering);

	take_modifier(lowering, "relaxed|acquire|release");
	take_modifier(lowering, "cta|cluster");
	if (take_type(lowering) != TYPE_B64)
		fail_unsupported(lowering);

	if (take_modifier(lowering, "init"))
		lower_initialization(lowering, space);
	else if (take_modifier(lowering, "arrive"))
		lower_arrival(lowering, space, false);
	else if (take_modifier(lowering, "arrive_drop"))
		lower_arrival(lowering, space, true);
	else if (take_modifier(lowering, "expect_tx"))
		lower_byte_count(lowering, space, true);
	else if (take_modifier(lowering, "complete_tx"))
		lower_byte_count(lowering, space, false);
	else if (take_modifier(lowering, "test_wait|try_wait"))
		lower_phase_test(lowering, space);
	else if (take_modifier(lowering, "pending_count"))
		write_result(lowering, TYPE_U32,
			     build_with_constant(builder, DO(and), TYPE_U32,
						 read_at(lowering, 1, TYPE_U32), THREAD_MASK));
	else
		need_modifier(lowering, "inval");
}
