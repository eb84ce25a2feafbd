/* The IR as text, for cocl-translate --emit=ir. */
#include <inttypes.h>

#include "translate/ir.h"
#include "translate/operations.h"

static void print_operand(const struct value *value, struct buffer *out)
{
	if (is_constant(value))
		buffer_printf(out, " %#" PRIx64, value->bits);
	else if (value->op == OP_SPECIAL)
		buffer_printf(out, " %s", special_facts[value->special].name);
	else
		buffer_printf(out, " v%u", value->id);
}

static void print_shape(const struct shape *shape, struct buffer *out)
{
	static const char *const kinds[] = { "uniform", "linear", "indexed", "varying" };

	buffer_printf(out, ", %s", kinds[shape->kind]);
	if (shape->kind == SHAPE_LINEAR || shape->kind == SHAPE_INDEXED)
		buffer_printf(out, " %" PRId64, (int64_t)shape->scale);
	if (shape->kind == SHAPE_INDEXED)
		buffer_printf(out, " * v%u", shape->index->id);
}

static void print_instruction(const struct value *value, struct buffer *out)
{
	bool has_result = value->type != TYPE_NONE && value->op != OP_STORE;

	buffer_add_text(out, "\t");
	if (has_result)
		buffer_printf(out, "v%u:%s = ", value->id, type_facts[value->type].name);
	buffer_add_text(out, value->operation ? operation_names[value->operation->id]
					      : opcode_name(value->op));
	if (value->modifier || value->ptx)
		buffer_printf(out, ".%s",
			      value->ptx ? value->ptx : modifier_names[value->modifier]);
	if (value->flushes)
		buffer_add_text(out, ".ftz");
	if (accesses_memory(value))
		buffer_printf(out, ".%s.x%u", space_names[value->access.space],
			      value->access.count);
	if (value->op == OP_PARAMETER || value->op == OP_ELEMENT)
		buffer_printf(out, " #%" PRIu64, value->bits);
	for (uint32_t i = 0; i < value->operand_count; i++)
		print_operand(value->operands[i], out);
	for (uint32_t i = 0; !value->next && i < value->block->successor_count; i++)
		buffer_printf(out, " block%u", value->block->successors[i]->index);

	buffer_printf(out, "\t// line %u", value->line);
	if (has_result)
		print_shape(&value->shape, out);
	buffer_add_text(out, "\n");
}

void kernel_print(const struct kernel *kernel, struct buffer *out)
{
	buffer_printf(out, "kernel %s, %s, %u lanes\n", kernel->signature->name,
		      kernel_variant_name(kernel->strategy.variant), kernel->lanes);
	FOR_EACH_BLOCK (block, kernel) {
		buffer_printf(out, "block%u:%s%s\n", block->index,
			      is_loop_header(block) ? " loop" : "",
			      block->is_waiting ? " waiting" : "");
		FOR_EACH_INSTRUCTION (value, block)
			print_instruction(value, out);
	}
}
