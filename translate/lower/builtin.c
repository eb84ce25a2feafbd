/* The functions that CUDA itself gives a kernel: PTX's "system calls". See device/services.cl. */
#include "translate/lower/builtin.h"

#include <string.h>

enum {
	ARGUMENT_LIMIT = 8,
	/* _print_step gives an address, or one of so many results from the least one on. */
	LEAST_PRINT_RESULT = -2,
	PRINT_RESULT_COUNT = 64,
};

static struct value *lower_printf(struct lowering *lowering, struct value *const *arguments)
{
	struct builder *builder = lowering->builder;
	struct ir_register *byte = register_create(lowering->kernel, TYPE_U32);
	struct ir_register *answer = register_create(lowering->kernel, TYPE_U64);
	struct block *step = block_create(lowering->kernel);
	struct block *feed = block_create(lowering->kernel);
	struct block *done = block_create(lowering->kernel);
	struct ir_register *message = register_create(lowering->kernel, TYPE_U64);

	build_set(builder, message,
		  COMPUTE(builder, DO(_print_begin), TYPE_U64, arguments[0], arguments[1]));
	build_set(builder, byte, build_constant(builder, TYPE_U32, 0));
	continue_in(lowering, step);
	build_set(builder, answer,
		  COMPUTE(builder, DO(_print_step), TYPE_U64, build_get(builder, message),
			  build_get(builder, byte)));

	struct value *rank = build_with_constant(builder, DO(add), TYPE_U64,
						 build_get(builder, answer), -LEAST_PRINT_RESULT);

	build_branch(builder,
		     build_with_constant(builder, DO(setp, lt), TYPE_U64, rank, PRINT_RESULT_COUNT),
		     done, feed);

	start_block(lowering, feed);

	struct address wanted = { SPACE_GENERIC, build_get(builder, answer) };

	build_set(builder, byte,
		  build_zero_resize(builder, build_load(builder, wanted, TYPE_U8), 32));
	build_jump(builder, step);

	start_block(lowering, done);
	return build_zero_resize(builder, build_get(builder, answer), 32);
}

/* LOW, with the special register NAME put in from the bit SHIFT up. */
static struct value *add_field(struct lowering *lowering, struct value *low, const char *name,
			       uint32_t shift)
{
	struct builder *builder = lowering->builder;

	return COMPUTE(builder, DO(or), TYPE_U32, low,
		       build_with_constant(builder, DO(_shl), TYPE_U32,
					   read_special_register(lowering, name), shift));
}

/* The arguments are the condition, the file, the line, the function and a character's size. */
static struct value *lower_failed_assertion(struct lowering *lowering,
					    struct value *const *arguments)
{
	struct value *block_x = read_special_register(lowering, "%ctaid.x");
	struct value *block = read_special_register(lowering, "%ctaid.y");
	struct value *thread = read_special_register(lowering, "%tid.x");

	block = add_field(lowering, block, "%ctaid.z", 16);
	thread = add_field(lowering, thread, "%tid.y", 10);
	thread = add_field(lowering, thread, "%tid.z", 20);
	COMPUTE(lowering->builder, DO(_assert), TYPE_U32, arguments[0], arguments[1], arguments[3],
		arguments[2], block_x, block, thread);
	build_fault(lowering, FAULT_ASSERT);
	return NULL;
}

static struct value *lower_malloc(struct lowering *lowering, struct value *const *arguments)
{
	return COMPUTE(lowering->builder, DO(_malloc), TYPE_U64, arguments[0],
		       build_constant(lowering->builder, TYPE_U64, 1));
}

static struct value *lower_aligned_malloc(struct lowering *lowering, struct value *const *arguments)
{
	return COMPUTE(lowering->builder, DO(_malloc), TYPE_U64, arguments[0], arguments[1]);
}

static struct value *lower_free(struct lowering *lowering, struct value *const *arguments)
{
	return COMPUTE(lowering->builder, DO(_free), TYPE_U32, arguments[0]);
}

static const struct builtin builtins[] = {
	{ "__assertfail", "v=llull", KERNEL_PRINTS, lower_failed_assertion },
	{ "__cuda_syscall_aligned_malloc", "l=ll", KERNEL_USES_HEAP, lower_aligned_malloc },
	{ "free", "v=l", KERNEL_USES_HEAP, lower_free },
	{ "malloc", "l=l", KERNEL_USES_HEAP, lower_malloc },
	{ "vprintf", "u=ll", KERNEL_PRINTS, lower_printf },
};

static struct value *read_argument(struct lowering *lowering, const struct operand *operand,
				   char letter)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);
	enum type type = signature_type(letter, TYPE_NONE, TYPE_NONE);

	return is_variable_in(symbol, SPACE_PARAM) ? read_parameter(lowering, symbol, 0, type)
						   : read_operand(lowering, operand, type);
}

static void write_returned(struct lowering *lowering, const struct operand *operand,
			   struct value *value)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	if (is_variable_in(symbol, SPACE_PARAM))
		write_parameter(lowering, symbol, 0, value);
	else
		write_operand(lowering, operand, value->type, value);
}

/* Returns how many values it gave. */
static uint32_t read_values(struct lowering *lowering, const struct operand *operand, char letter,
			    struct value **values)
{
	const struct symbol *symbol = operand_symbol(lowering, operand);

	if (letter != '3') {
		*values = read_argument(lowering, operand, letter);
		return 1;
	}
	if (!is_variable_in(symbol, SPACE_PARAM))
		fail_statement(lowering, "a dim3 must be passed in a .param variable");
	for (size_t axis = 0; axis < 3; axis++)
		values[axis] = read_parameter(lowering, symbol, axis * sizeof(uint32_t), TYPE_U32);
	return 3;
}

const struct builtin *find_builtin(const struct builtin *table, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(table[i].name, name))
			return &table[i];
	return NULL;
}

bool lower_builtin_call(struct lowering *lowering, const struct symbol *function,
			const operand_list *results, const operand_list *arguments)
{
	const char *name = function->name;
	const struct builtin *builtin = find_device_runtime_function(name);
	struct value *values[ARGUMENT_LIMIT];
	uint32_t count = 0;

	if (!builtin && !function->is_defined)
		builtin = find_builtin(builtins, ARRAY_SIZE(builtins), name);
	if (!builtin)
		return false;

	const char *letters = builtin->signature + 2;

	if (arguments->count != strlen(letters) ||
	    results->count > (builtin->signature[0] == 'v' ? 0 : 1))
		fail_statement(lowering, "this does not match %s", name);
	for (uint32_t i = 0; i < arguments->count; i++)
		count += read_values(lowering, &arguments->items[i], letters[i], &values[count]);
	if (builtin->needs)
		lowering->kernel->flags |= KERNEL_USES_SERVICES | builtin->needs;

	struct value *result = builtin->lower(lowering, values);

	if (results->count)
		write_returned(lowering, &results->items[0], result);
	return true;
}
