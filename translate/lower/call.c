/* Calls. Each is inlined, or else goes to a subroutine, so that later passes see one graph. */
#include <string.h>

#include "translate/lower/subroutine.h"

enum {
	SMALL_BODY_BYTES = 8192
};

/* call [(results),] function [, (arguments)] [, prototype] */
struct call {
	operand_list results;
	const struct operand *function;
	operand_list arguments;
};

static struct call read_call(struct lowering *lowering)
{
	struct call call = { 0 };
	uint32_t next = 0;

	if (operand_at(lowering, 0)->kind == OPERAND_GROUP)
		call.results = operand_at(lowering, next++)->items;
	call.function = operand_at(lowering, next++);
	if (next < lowering->statement->operands.count &&
	    operand_at(lowering, next)->kind == OPERAND_GROUP)
		call.arguments = operand_at(lowering, next++)->items;
	expect_operands(lowering, next, next + 1);
	return call;
}

/* The caller's .param variable that OPERAND names, or NULL. */
static const struct symbol *actual_parameter(struct lowering *lowering,
					     const struct operand *operand)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	if (!is_variable_in(symbol, SPACE_PARAM))
		return NULL;
	if (is_kernel_parameter(lowering, symbol) || is_unsized_parameter(symbol))
		fail_statement(lowering, "%s cannot be passed on", symbol->name);
	return symbol;
}

static void copy_words(struct lowering *lowering, struct instance *to, const struct symbol *target,
		       struct instance *from, const struct symbol *source)
{
	uint64_t size = MIN(target->variable.size, source->variable.size);

	for (uint64_t word = 0; 4 * word < size; word++)
		build_set(
			lowering->builder, parameter_word(lowering, to, target, word),
			build_get(lowering->builder, parameter_word(lowering, from, source, word)));
}

/* How a formal parameter is passed in registers: a vector or a .b128 in several. */
struct pieces {
	enum type type;
	uint32_t count;
};

static struct pieces pieces_of(const struct symbol *formal)
{
	if (formal->variable.type == TYPE_B128)
		return (struct pieces){ TYPE_B64, 2 };
	return (struct pieces){ formal->variable.type, formal->variable.width };
}

static struct value *read_formal(struct lowering *lowering, struct instance *callee,
				 const struct symbol *formal, uint32_t piece)
{
	enum type type = pieces_of(formal).type;

	if (formal->variable.space == SPACE_REG)
		return build_get(
			lowering->builder,
			slot_register(lowering, symbol_slot(callee, formal) + piece, type));
	lowering->instance = callee;

	struct value *value =
		read_parameter(lowering, formal, (uint64_t)piece * type_bytes(type), type);

	lowering->instance = callee->caller;
	return value;
}

static void write_formal(struct lowering *lowering, struct instance *callee,
			 const struct symbol *formal, uint32_t piece, struct value *value)
{
	enum type type = pieces_of(formal).type;

	if (formal->variable.space == SPACE_REG) {
		build_set(lowering->builder,
			  slot_register(lowering, symbol_slot(callee, formal) + piece, type),
			  value);
		return;
	}
	lowering->instance = callee;
	write_parameter(lowering, formal, (uint64_t)piece * type_bytes(type), value);
	lowering->instance = callee->caller;
}

static void pass_argument(struct lowering *lowering, struct instance *callee,
			  const struct symbol *formal, const struct operand *operand)
{
	const struct symbol *actual = actual_parameter(lowering, operand);
	struct pieces pieces = pieces_of(formal);

	if (actual && formal->variable.space == SPACE_PARAM) {
		copy_words(lowering, callee, formal, lowering->instance, actual);
		return;
	}
	for (uint32_t i = 0; i < pieces.count; i++) {
		uint64_t offset = (uint64_t)i * type_bytes(pieces.type);
		struct value *value =
			actual ? read_parameter(lowering, actual, offset, pieces.type)
			       : read_operand(lowering,
					      &operand_elements(lowering, operand, pieces.count)[i],
					      pieces.type);

		write_formal(lowering, callee, formal, i, value);
	}
}

static void take_result(struct lowering *lowering, struct instance *callee,
			const struct symbol *formal, const struct operand *operand)
{
	const struct symbol *actual = actual_parameter(lowering, operand);
	struct pieces pieces = pieces_of(formal);

	if (is_unsized_parameter(formal))
		fail_statement(lowering, "a result must have a size");
	if (operand->kind == OPERAND_NAME && !strcmp(operand->name, "_"))
		return;
	if (actual && formal->variable.space == SPACE_PARAM) {
		copy_words(lowering, lowering->instance, actual, callee, formal);
		return;
	}
	for (uint32_t i = 0; i < pieces.count; i++) {
		struct value *value = read_formal(lowering, callee, formal, i);

		if (actual)
			write_parameter(lowering, actual, (uint64_t)i * type_bytes(pieces.type),
					value);
		else
			write_operand(lowering,
				      &operand_elements(lowering, operand, pieces.count)[i],
				      pieces.type, value);
	}
}

/* The function's last parameter, if that is declared with "[]"; or NULL. */
static const struct symbol *unsized_parameter(const struct function *function)
{
	const symbol_list *formals = &function->parameters;

	if (!formals->count || !is_unsized_parameter(formals->items[formals->count - 1]))
		return NULL;
	return formals->items[formals->count - 1];
}

static uint32_t sized_parameter_count(const struct function *function)
{
	return function->parameters.count - (unsized_parameter(function) != NULL);
}

/* The argument for "[]" may be left out. */
static bool counts_match(const struct call *call, const struct function *function)
{
	return !function->is_kernel && function->results.count == call->results.count &&
	       call->arguments.count <= function->parameters.count &&
	       call->arguments.count >= sized_parameter_count(function);
}

/* Copy the argument for "[]" to the end of the caller's frame, and return its address. */
static struct value *place_unsized_argument(struct lowering *lowering, const struct call *call,
					    const struct function *function)
{
	if (call->arguments.count < function->parameters.count)
		return build_constant(lowering->builder, TYPE_U32, 0);

	const struct symbol *actual =
		actual_parameter(lowering, &call->arguments.items[call->arguments.count - 1]);

	if (!actual)
		fail_statement(lowering, "an array must be passed in a .param variable");

	struct symbol copy = *actual;

	copy.variable.alignment =
		MAX(actual->variable.alignment, unsized_parameter(function)->variable.alignment);

	struct address address =
		frame_address(lowering, extend_frame(lowering, lowering->instance, &copy));

	store_parameter(lowering, actual, address);
	return address.value;
}

static bool can_inline(struct lowering *lowering, const struct symbol *function)
{
	for (const struct instance *outer = lowering->instance; outer; outer = outer->caller)
		if (outer->function == function)
			return false;
	return !find_subroutine(lowering, function) && is_worth_inlining(lowering, function);
}

/* An instance with only the function's results and parameters. */
static struct instance *create_proxy(struct lowering *lowering, const struct symbol *symbol)
{
	struct instance *proxy = NEW(lowering->translation, struct instance);

	proxy->function = symbol;
	proxy->caller = lowering->instance;
	proxy->slots =
		NEW_ARRAY(lowering->translation, struct slot, symbol->function.formal_places);
	return proxy;
}

static void call_function(struct lowering *lowering, const struct call *call,
			  const struct symbol *symbol, bool inlined)
{
	const struct function *function = &symbol->function;

	if (lower_builtin_call(lowering, symbol, &call->results, &call->arguments))
		return;
	if (!symbol->is_defined)
		fail_statement(lowering, "%s is not defined in this module", symbol->name);
	if (!counts_match(call, function))
		fail_statement(lowering, "this does not match %s", symbol->name);

	uint32_t frame_end = lowering->instance->frame_end;
	const struct symbol *unsized = unsized_parameter(function);
	struct value *rest = unsized ? place_unsized_argument(lowering, call, function) : NULL;
	struct instance *callee =
		inlined ? instance_create(lowering, symbol) : create_proxy(lowering, symbol);

	for (uint32_t i = 0; i < sized_parameter_count(function); i++)
		pass_argument(lowering, callee, function->parameters.items[i],
			      &call->arguments.items[i]);
	if (unsized)
		build_set(lowering->builder,
			  slot_register(lowering, symbol_slot(callee, unsized), TYPE_U32), rest);
	if (inlined)
		lower_instance(lowering, callee);
	else
		call_subroutine(lowering, callee);
	lowering->instance->frame_end = frame_end;
	for (uint32_t i = 0; i < function->results.count; i++)
		take_result(lowering, callee, function->results.items[i], &call->results.items[i]);
}

static bool size_matches(struct lowering *lowering, const struct symbol *formal,
			 const struct operand *operand)
{
	const struct symbol *actual =
		operand_symbol(lowering, operand->kind == OPERAND_VECTOR && operand->items.count
						 ? &operand->items.items[0]
						 : operand);

	if (is_unsized_parameter(formal))
		return is_variable_in(actual, SPACE_PARAM);
	if (actual && actual->kind == SYMBOL_VARIABLE)
		return actual->variable.size == formal->variable.size;
	return operand->kind == OPERAND_NAME ||
	       (!formal->variable.is_array && pieces_of(formal).count == 1);
}

static bool sizes_match(struct lowering *lowering, const symbol_list *formals,
			const operand_list *actuals)
{
	for (uint32_t i = 0; i < actuals->count; i++)
		if (!size_matches(lowering, formals->items[i], &actuals->items[i]))
			return false;
	return true;
}

static bool may_be_called(struct lowering *lowering, const struct call *call,
			  const struct symbol *symbol)
{
	const struct function *function = &symbol->function;

	return symbol->kind == SYMBOL_FUNCTION && symbol->is_defined && function->address_taken &&
	       counts_match(call, function) &&
	       sizes_match(lowering, &function->parameters, &call->arguments) &&
	       sizes_match(lowering, &function->results, &call->results);
}

/* Copies of such a function cost less than the jumps to one, and cannot multiply. */
static bool is_small_leaf(const struct symbol *symbol)
{
	const struct function *function = &symbol->function;

	return function->body_size <= SMALL_BODY_BYTES &&
	       !memmem(function->body, function->body_size, "call", 4);
}

/* Compare the pointer with each function that it could be. */
static void call_through_pointer(struct lowering *lowering, const struct call *call)
{
	struct builder *builder = lowering->builder;
	const symbol_list *symbols = &lowering->module->symbols;
	const struct symbol *holder = operand_register(lowering, call->function);
	enum type type = holder && type_bits(holder->variable.type) == 32 ? TYPE_U32 : TYPE_U64;
	struct value *pointer = read_operand(lowering, call->function, type);
	struct block *after = block_create(lowering->kernel);

	translation_spend(lowering->translation, symbols->count);
	FOR_EACH (symbol, symbols) {
		if (!may_be_called(lowering, call, symbol))
			continue;

		struct block *found = block_create(lowering->kernel);
		struct block *other = block_create(lowering->kernel);

		build_branch(builder,
			     build_with_constant(builder, DO(setp, eq), type, pointer,
						 function_address(symbol)),
			     found, other);
		start_block(lowering, found);
		call_function(lowering, call, symbol,
			      is_small_leaf(symbol) && is_worth_inlining(lowering, symbol));
		build_jump(builder, after);
		start_block(lowering, other);
	}
	build_fault(lowering, FAULT_BAD_CALL);
	continue_in(lowering, after);
}

void lower_call(struct lowering *lowering)
{
	struct call call = read_call(lowering);
	const struct symbol *symbol = operand_symbol(lowering, call.function);

	take_modifier(lowering, "uni");
	FOR_EACH (argument, &call.arguments)
		reload_parameter(lowering, operand_symbol(lowering, &argument));
	if (symbol && symbol->kind == SYMBOL_FUNCTION)
		call_function(lowering, &call, symbol, can_inline(lowering, symbol));
	else
		call_through_pointer(lowering, &call);
	FOR_EACH (result, &call.results)
		spill_parameter(lowering, operand_symbol(lowering, &result));
}
