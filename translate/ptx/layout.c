/* Place a module's variables in its data segment, and each kernel's parameters in its argument. */
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "translate/ptx/syntax.h"

enum {
	PARAMETER_LIMIT = 32764
}; /* CUDA's own */

/*
 * It follows from the name, which nvcc makes unique even for a static function. So a pointer from
 * another module finds this module's copy of its function, or else none. It is aligned, since C++
 * marks a virtual member in the lowest bit.
 */
uint64_t function_address(const struct symbol *function)
{
	return (XXH3_64bits(function->name, strlen(function->name)) | 1) << 4;
}

static bool is_in_segment(const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_VARIABLE && symbol->is_defined &&
	       (symbol->variable.space == SPACE_GLOBAL || symbol->variable.space == SPACE_CONST);
}

static void note_pointers(struct ptx_module *module, struct symbol *owner)
{
	FOR_EACH (address, &owner->variable.addresses) {
		struct symbol *target = map_get_name(&module->names, address.name);

		if (target && target->kind == SYMBOL_VARIABLE)
			APPEND(&module->translation, &target->variable.pointed_from, owner);
	}
}

/* A variable that points to another module's has no value here. Only what uses it then fails. */
static void drop_incomplete_variables(struct ptx_module *module)
{
	symbol_list missing = { 0 };

	FOR_EACH (symbol, &module->symbols) {
		if (is_in_segment(symbol))
			note_pointers(module, symbol);
		else if (symbol->kind == SYMBOL_VARIABLE && !symbol->is_defined)
			APPEND(&module->translation, &missing, symbol);
	}
	while (missing.count) {
		const symbol_list *owners = &missing.items[--missing.count]->variable.pointed_from;

		FOR_EACH (owner, owners) {
			if (owner->is_defined)
				APPEND(&module->translation, &missing, owner);
			owner->is_defined = false;
		}
	}
}

typedef LIST(struct module_variable) variable_list;

static void place_space(struct ptx_module *module, enum space space, variable_list *variables)
{
	struct module_layout *layout = &module->layout;

	FOR_EACH (symbol, &module->symbols) {
		struct variable *variable = &symbol->variable;

		if (!is_in_segment(symbol) || variable->space != space)
			continue;
		variable->offset = align_up(layout->data_size, variable->alignment);
		layout->data_alignment = MAX(layout->data_alignment, variable->alignment);
		layout->data_size = variable->offset + MAX(variable->size, 1);
		APPEND(&module->translation, variables,
		       (struct module_variable){
			       .name = symbol->name,
			       .offset = variable->offset,
			       .size = variable->size,
			       .initial = variable->initial.items,
			       .initial_size = variable->initial.count,
			       .managed = variable->managed,
			       .constant = variable->space == SPACE_CONST,
		       });
	}
}

static void place_variables(struct ptx_module *module)
{
	variable_list variables = { 0 };

	place_space(module, SPACE_CONST, &variables);
	module->constant_bytes = module->layout.data_size;
	place_space(module, SPACE_GLOBAL, &variables);
	module->layout.variables = variables.items;
	module->layout.variable_count = variables.count;
}

typedef LIST(struct relocation) relocation_list;

/* A function's address goes into OWNER's first value now, and a variable's when it is loaded. */
static void resolve_address(struct ptx_module *module, struct symbol *owner,
			    const struct address_initializer *address, relocation_list *relocations)
{
	struct symbol *target = map_get_name(&module->names, address->name);

	if (target && target->kind == SYMBOL_FUNCTION) {
		uint64_t value = function_address(target) + address->addend;

		target->function.address_taken = true;
		memcpy(owner->variable.initial.items + address->position,
		       (const uint8_t *)&value + address->first_byte, address->byte_count);
	} else if (target && is_in_segment(target)) {
		APPEND(&module->translation, relocations,
		       (struct relocation){ .offset = owner->variable.offset + address->position,
					    .target = target->variable.offset + address->addend,
					    .first_byte = address->first_byte,
					    .byte_count = address->byte_count });
	} else {
		fail_at(&module->translation, owner->line,
			"%s points to %s, which this module does not define", owner->name,
			address->name);
	}
}

static void resolve_addresses(struct ptx_module *module)
{
	relocation_list relocations = { 0 };

	FOR_EACH (symbol, &module->symbols) {
		if (is_in_segment(symbol))
			FOR_EACH (address, &symbol->variable.addresses)
				resolve_address(module, symbol, &address, &relocations);
	}
	module->layout.relocations = relocations.items;
	module->layout.relocation_count = relocations.count;
}

static struct kernel_signature place_parameters(struct translation *translation,
						struct symbol *kernel)
{
	const struct function *function = &kernel->function;
	struct kernel_signature signature = {
		.name = kernel->name,
		.parameters =
			NEW_ARRAY(translation, struct kernel_parameter, function->parameters.count),
		.parameter_count = function->parameters.count,
		.max_threads = function->max_threads,
		.least_blocks = function->least_blocks,
	};

	memcpy(signature.required_block, function->required_block, sizeof signature.required_block);
	for (uint32_t i = 0; i < function->parameters.count; i++) {
		struct variable *parameter = &function->parameters.items[i]->variable;

		if (parameter->space != SPACE_PARAM)
			fail_at(translation, kernel->line, "a kernel's parameters must be .param");
		parameter->offset = align_up(signature.parameter_bytes, parameter->alignment);
		if (parameter->offset + parameter->size > PARAMETER_LIMIT)
			fail_at(translation, kernel->line,
				"%s has more than %d bytes of parameters", kernel->name,
				PARAMETER_LIMIT);
		signature.parameters[i].offset = (uint32_t)parameter->offset;
		signature.parameters[i].size = (uint32_t)parameter->size;
		signature.parameter_bytes = (uint32_t)(parameter->offset + parameter->size);
	}
	return signature;
}

void lay_out_module(struct ptx_module *module)
{
	struct translation *translation = &module->translation;
	LIST(struct kernel_signature) signatures = { 0 };

	drop_incomplete_variables(module);
	place_variables(module);
	resolve_addresses(module);

	FOR_EACH (symbol, &module->symbols) {
		if (symbol->kind != SYMBOL_FUNCTION || !symbol->function.is_kernel ||
		    !symbol->is_defined)
			continue;
		APPEND(translation, &module->kernels, symbol);
		APPEND(translation, &signatures, place_parameters(translation, symbol));
	}
	module->layout.kernels = signatures.items;
	module->layout.kernel_count = signatures.count;
}
