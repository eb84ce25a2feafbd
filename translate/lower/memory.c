/* Loads, stores, fences and address conversions. */
#include <string.h>

#include "translate/lower/compute.h"

enum space take_space(struct lowering *lowering)
{
	if (take_modifier(lowering, "global|const"))
		return SPACE_GLOBAL;
	/* Only mapa, which is refused, could name the shared memory of another block. */
	if (take_modifier(lowering, "shared|shared::cta|shared::cluster"))
		return SPACE_SHARED;
	if (take_modifier(lowering, "local"))
		return SPACE_LOCAL;
	if (take_modifier(lowering, "param|param::entry|param::func"))
		return SPACE_PARAM;
	return SPACE_GENERIC;
}

uint8_t take_element_count(struct lowering *lowering)
{
	const char *vector = take_modifier(lowering, "v2|v4|v8");

	return vector ? (uint8_t)(vector[1] - '0') : 1;
}

/* What a load or a store moves. A 128-bit register is moved as its two halves. */
struct transfer {
	struct access access;
	enum type type;
};

uint32_t take_cache_hints(struct lowering *lowering)
{
	while (take_modifier(lowering, "weak|nc|ca|cs|lu|wb|L2::64B|L2::128B|L2::256B|"
				       "L1::evict_normal|L1::evict_unchanged|L1::evict_first|"
				       "L1::evict_last|L1::no_allocate|L2::evict_normal|"
				       "L2::evict_first|L2::evict_last"))
		continue;
	return take_modifier(lowering, "L2::cache_hint") != NULL;
}

/* Only cache hints read a policy, and they are dropped. */
void lower_cache_policy(struct lowering *lowering)
{
	lower_hint(lowering);
	write_result(lowering, TYPE_U64, build_constant(lowering->builder, TYPE_U64, 0));
}

void build_fence(struct lowering *lowering, const char *scope)
{
	build(lowering->builder, OP_FENCE, TYPE_NONE, NO_OPERANDS)->bits =
		!scope || strcmp(scope, "cta") != 0;
}

void lower_fence(struct lowering *lowering)
{
	expect_operands(lowering, 0, 0);

	/* Asynchronous copies and aliases use the same path to memory as any other access. */
	if (take_modifier(lowering, "proxy")) {
		need_modifier(lowering, "alias|async");
		take_space(lowering);
		return;
	}
	take_modifier(lowering, "mbarrier_init");
	take_modifier(lowering, "sc|acq_rel|acquire|release");
	build_fence(lowering, need_modifier(lowering, SCOPES "|gl"));
}

/* Code from before relaxed accesses uses .cg, .cv and .wt to see other blocks' writes. */
static struct access take_access(struct lowering *lowering, const char *order)
{
	struct access access = { .is_volatile = order != NULL };

	access.is_read_only = mnemonic_find(&lowering->mnemonic, "const|nc");
	access.space = take_space(lowering);
	access.count = take_element_count(lowering);
	while (take_modifier(lowering, "volatile|relaxed|mmio|cg|cv|wt"))
		access.is_volatile = true;
	/* Old code counts on the lanes of a warp moving through volatile memory in step. */
	if (access.space != SPACE_GLOBAL && strstr(lowering->statement->opcode, ".volatile"))
		lowering->kernel->needed.whole_warps = true;
	return access;
}

static struct transfer take_transfer(struct lowering *lowering, const char *order)
{
	struct transfer transfer = { .access = take_access(lowering, order) };
	uint32_t operand_count = 2 + take_cache_hints(lowering);

	expect_operands(lowering, operand_count, operand_count);
	if (lowering->mnemonic.types[0] == TYPE_B128 && transfer.access.count == 1) {
		lowering->mnemonic.types[0] = TYPE_B64;
		transfer.access.count = 2;
	}
	transfer.type = take_type(lowering);
	if (transfer.type == TYPE_PRED)
		fail_unsupported(lowering);
	return transfer;
}

struct address address_after(struct builder *builder, struct address address, uint64_t bytes)
{
	address.value =
		build_with_constant(builder, DO(add), type_unsigned(type_bits(address.value->type)),
				    address.value, bytes);
	return address;
}

struct address read_shared_address(struct lowering *lowering, uint32_t operand, enum space space)
{
	struct builder *builder = lowering->builder;
	struct address address = read_address(lowering, operand_at(lowering, operand), space);

	if (address.space == SPACE_GENERIC)
		address.value = COMPUTE(builder, DO(sub), TYPE_U64, address.value,
					space_window(lowering, SPACE_SHARED));
	else if (address.space != SPACE_SHARED)
		fail_statement(lowering, "the address must be in shared memory");
	return (struct address){ SPACE_SHARED, build_zero_resize(builder, address.value, 32) };
}

void build_vector_load(struct builder *builder, struct value *address, struct access access,
		       enum type type, struct value **elements)
{
	struct value *load = build(builder, OP_LOAD, type, OPERANDS(address));

	load->access = access;
	elements[0] = load;
	for (uint32_t i = 0; access.count > 1 && i < access.count; i++) {
		elements[i] = build(builder, OP_ELEMENT, type, OPERANDS(load));
		elements[i]->bits = i;
	}
}

void build_vector_store(struct builder *builder, struct value *address, struct access access,
			enum type type, struct value *const *elements)
{
	struct value *operands[ELEMENT_LIMIT + 2] = { address };

	for (uint32_t i = 0; i < access.count; i++)
		operands[1 + i] = elements[i];
	build(builder, OP_STORE, type, operands)->access = access;
}

struct value *build_load(struct builder *builder, struct address address, enum type type)
{
	struct value *load = build(builder, OP_LOAD, type, OPERANDS(address.value));

	load->access = (struct access){ .space = address.space, .count = 1 };
	return load;
}

struct value *build_store(struct builder *builder, struct address address, struct value *value)
{
	struct value *store = build(builder, OP_STORE, value->type, OPERANDS(address.value, value));

	store->access = (struct access){ .space = address.space, .count = 1 };
	return store;
}

/* The .param variable of a call that the address OPERAND is in, if registers hold it; or NULL. */
static const struct symbol *call_parameter(struct lowering *lowering, const struct operand *operand,
					   uint64_t *offset)
{
	if ((operand->kind != OPERAND_ADDRESS && operand->kind != OPERAND_ELEMENT) ||
	    operand->items.count != 1)
		return NULL;

	const struct operand *inside = &operand->items.items[0];
	const struct symbol *symbol =
		operand_symbol(lowering, operand->kind == OPERAND_ELEMENT ? operand : inside);

	if (!is_variable_in(symbol, SPACE_PARAM) || is_kernel_parameter(lowering, symbol) ||
	    is_unsized_parameter(symbol) || symbol_slot(lowering->instance, symbol)->in_frame)
		return NULL;
	*offset = inside->bits;
	if (operand->kind == OPERAND_ELEMENT)
		*offset *= type_bytes(symbol->variable.type);
	return symbol;
}

static void load_elements(struct lowering *lowering, struct access access, enum type type,
			  struct value **elements)
{
	struct builder *builder = lowering->builder;
	const struct operand *source = operand_at(lowering, 1);
	uint64_t offset;
	const struct symbol *parameter = call_parameter(lowering, source, &offset);
	uint64_t size = type_bytes(type);

	if (parameter) {
		for (uint32_t i = 0; i < access.count; i++)
			elements[i] = read_parameter(lowering, parameter, offset + i * size, type);
		return;
	}

	struct address address = read_address(lowering, source, access.space);

	access.space = address.space;
	if (address.space != SPACE_PARAM) {
		build_vector_load(builder, address.value, access, type, elements);
		return;
	}
	for (uint32_t i = 0; i < access.count; i++)
		elements[i] = build_load(builder, address_after(builder, address, i * size), type);
}

void lower_load(struct lowering *lowering)
{
	const char *order = take_modifier(lowering, "acquire");
	const char *scope = take_modifier(lowering, SCOPES);
	struct transfer transfer = take_transfer(lowering, order);
	const struct operand *target = operand_at(lowering, 0);
	struct value *elements[ELEMENT_LIMIT] = { NULL };

	load_elements(lowering, transfer.access, transfer.type, elements);
	if (order)
		build_fence(lowering, scope);
	target = operand_elements(lowering, target, transfer.access.count);
	for (uint32_t i = 0; i < transfer.access.count; i++)
		write_operand(lowering, &target[i], transfer.type, elements[i]);
}

static void store_elements(struct lowering *lowering, struct access access, enum type type,
			   struct value *const *elements)
{
	const struct operand *target = operand_at(lowering, 0);
	uint64_t offset;
	const struct symbol *parameter = call_parameter(lowering, target, &offset);
	uint64_t size = type_bytes(type);

	if (parameter) {
		for (uint32_t i = 0; i < access.count; i++)
			write_parameter(lowering, parameter, offset + i * size, elements[i]);
		return;
	}

	struct address address = read_address(lowering, target, access.space);

	if (address.space == SPACE_PARAM)
		fail_statement(lowering, "a kernel's parameters cannot be written");
	access.space = address.space;
	build_vector_store(lowering->builder, address.value, access, type, elements);
}

void lower_store(struct lowering *lowering)
{
	const char *order = take_modifier(lowering, "release");
	const char *scope = take_modifier(lowering, SCOPES);
	struct transfer transfer = take_transfer(lowering, order);
	const struct operand *source = operand_at(lowering, 1);
	struct value *elements[ELEMENT_LIMIT] = { NULL };

	source = operand_elements(lowering, source, transfer.access.count);
	for (uint32_t i = 0; i < transfer.access.count; i++)
		elements[i] = read_operand(lowering, &source[i], transfer.type);
	if (order)
		build_fence(lowering, scope);
	store_elements(lowering, transfer.access, transfer.type, elements);
}

void lower_convert_address(struct lowering *lowering)
{
	bool from_generic = take_modifier(lowering, "to");
	enum space space = take_space(lowering);
	enum type type = take_type(lowering);

	if (type != TYPE_U64 || space == SPACE_GENERIC)
		fail_unsupported(lowering);
	expect_operands(lowering, 2, 2);

	struct value *value = read_at(lowering, 1, type);

	space = space_of_operand(lowering, operand_at(lowering, 1), space);
	if (from_generic)
		value = COMPUTE(lowering->builder, DO(sub), type, value,
				space_window(lowering, space));
	else
		value = generic_address(
			lowering,
			(struct address){
				space, space == SPACE_GLOBAL
					       ? value
					       : build_zero_resize(lowering->builder, value, 32) });
	write_result(lowering, type, value);
}

static struct value *window_size(struct lowering *lowering, enum space space)
{
	struct builder *builder = lowering->builder;

	if (space == SPACE_SHARED)
		return build_special(builder, SPECIAL_SHARED_BYTES);
	if (space == SPACE_LOCAL)
		return lowering->local_bytes;
	return build_constant(builder, TYPE_U64,
			      space == SPACE_CONST ? lowering->module->constant_bytes
						   : lowering->kernel->signature->parameter_bytes);
}

struct value *is_in_window(struct lowering *lowering, struct value *address, enum space space)
{
	struct builder *builder = lowering->builder;
	struct value *start = space == SPACE_CONST ? build_special(builder, SPECIAL_DATA)
						   : space_window(lowering, space);

	return COMPUTE(builder, DO(setp, lt), TYPE_U64,
		       COMPUTE(builder, DO(sub), TYPE_U64, address, start),
		       build_zero_resize(builder, window_size(lowering, space), 64));
}

/* The window of the parameters lies within the global one. */
static struct value *is_global(struct lowering *lowering, struct value *address)
{
	static const enum space others[] = { SPACE_SHARED, SPACE_LOCAL, SPACE_CONST };
	struct builder *builder = lowering->builder;
	struct value *is_other = build_constant(builder, TYPE_PRED, 0);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		is_other = COMPUTE(builder, DO(or), TYPE_PRED, is_other,
				   is_in_window(lowering, address, others[i]));
	return COMPUTE(builder, DO(not ), TYPE_PRED, is_other);
}

void lower_is_space(struct lowering *lowering)
{
	enum space space = take_modifier(lowering, "const") ? SPACE_CONST : take_space(lowering);

	if (space == SPACE_GENERIC)
		fail_unsupported(lowering);
	expect_operands(lowering, 2, 2);

	struct value *address = read_at(lowering, 1, TYPE_U64);

	write_result(lowering, TYPE_PRED,
		     space == SPACE_GLOBAL ? is_global(lowering, address)
					   : is_in_window(lowering, address, space));
}
