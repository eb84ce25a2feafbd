/* Layouts and kernels as bytes. Only the same translator_version reads them back. */
#include <string.h>

#include "lib/reader.h"
#include "translate/module.h"

enum {
	PARAMETER_LIMIT = 32768
};

struct decoder {
	struct reader reader;
	struct arena *arena;
};

const char *kernel_variant_name(enum kernel_variant variant)
{
	static const char *const names[VARIANT_COUNT] = { "block-rows", "block-any", "thread",
							  "thread-ptx" };

	return names[variant];
}

static void encode_bytes(const void *data, uint64_t size, struct buffer *out)
{
	buffer_add_u64(out, size);
	buffer_add(out, data, size);
}

static void encode_text(const char *text, struct buffer *out)
{
	encode_bytes(text, strlen(text), out);
}

static void require(struct decoder *decoder, bool condition)
{
	decoder->reader.failed |= !condition;
}

static char *decode_bytes(struct decoder *decoder, uint64_t *size)
{
	*size = reader_u64(&decoder->reader);

	const uint8_t *data = reader_take(&decoder->reader, *size);
	char *copy = data ? arena_copy(decoder->arena, data, *size) : NULL;

	require(decoder, copy);
	return copy;
}

static const char *decode_text(struct decoder *decoder)
{
	uint64_t size;

	return decode_bytes(decoder, &size);
}

/* A count, and room for that many items. The count is 0 after a failure. */
static void *decode_array(struct decoder *decoder, uint32_t *count, size_t size)
{
	*count = reader_u32(&decoder->reader);

	void *items = *count <= reader_left(&decoder->reader)
			      ? arena_allocate(decoder->arena, *count, size)
			      : NULL;

	require(decoder, items);
	if (decoder->reader.failed)
		*count = 0;
	return items;
}

static bool fits(uint64_t offset, uint64_t size, uint64_t whole)
{
	return offset <= whole && size <= whole - offset;
}

static void encode_variable(const struct module_variable *variable, struct buffer *out)
{
	encode_text(variable->name, out);
	buffer_add_u64(out, variable->offset);
	buffer_add_u64(out, variable->size);
	buffer_add_u32(out, variable->managed);
	encode_bytes(variable->initial, variable->initial_size, out);
}

static void decode_variable(struct decoder *decoder, struct module_variable *variable,
			    uint64_t data_size)
{
	variable->name = decode_text(decoder);
	variable->offset = reader_u64(&decoder->reader);
	variable->size = reader_u64(&decoder->reader);
	variable->managed = reader_u32(&decoder->reader);
	variable->initial = (const uint8_t *)decode_bytes(decoder, &variable->initial_size);
	require(decoder, fits(variable->offset, variable->size, data_size) &&
				 variable->initial_size <= variable->size);
}

static void encode_relocation(const struct relocation *relocation, struct buffer *out)
{
	buffer_add_u64(out, relocation->offset);
	buffer_add_u64(out, relocation->target);
	buffer_add_u32(out, relocation->first_byte);
	buffer_add_u32(out, relocation->byte_count);
}

static void decode_relocation(struct decoder *decoder, struct relocation *relocation,
			      uint64_t data_size)
{
	relocation->offset = reader_u64(&decoder->reader);
	relocation->target = reader_u64(&decoder->reader);
	relocation->first_byte = reader_u32(&decoder->reader);
	relocation->byte_count = reader_u32(&decoder->reader);
	require(decoder,
		fits(relocation->offset, relocation->byte_count, data_size) &&
			fits(relocation->first_byte, relocation->byte_count, sizeof(uint64_t)));
}

static void encode_signature(const struct kernel_signature *kernel, struct buffer *out)
{
	encode_text(kernel->name, out);
	buffer_add_u32(out, kernel->parameter_bytes);
	buffer_add_u32(out, kernel->max_threads);
	buffer_add_u32(out, kernel->least_blocks);
	for (int axis = 0; axis < 3; axis++)
		buffer_add_u32(out, kernel->required_block[axis]);
	buffer_add_u32(out, kernel->parameter_count);
	for (uint32_t i = 0; i < kernel->parameter_count; i++) {
		buffer_add_u32(out, kernel->parameters[i].offset);
		buffer_add_u32(out, kernel->parameters[i].size);
	}
}

static void decode_signature(struct decoder *decoder, struct kernel_signature *kernel)
{
	kernel->name = decode_text(decoder);
	kernel->parameter_bytes = reader_u32(&decoder->reader);
	kernel->max_threads = reader_u32(&decoder->reader);
	kernel->least_blocks = reader_u32(&decoder->reader);
	for (int axis = 0; axis < 3; axis++)
		kernel->required_block[axis] = reader_u32(&decoder->reader);
	require(decoder, kernel->parameter_bytes <= PARAMETER_LIMIT);
	kernel->parameters =
		decode_array(decoder, &kernel->parameter_count, sizeof *kernel->parameters);
	for (uint32_t i = 0; i < kernel->parameter_count; i++) {
		struct kernel_parameter *parameter = &kernel->parameters[i];

		parameter->offset = reader_u32(&decoder->reader);
		parameter->size = reader_u32(&decoder->reader);
		require(decoder, fits(parameter->offset, parameter->size, kernel->parameter_bytes));
	}
}

void module_layout_encode(const struct module_layout *layout, struct buffer *out)
{
	buffer_add_u32(out, layout->architecture);
	buffer_add_u32(out, layout->data_alignment);
	buffer_add_u64(out, layout->data_size);
	buffer_add_u32(out, layout->variable_count);
	for (uint32_t i = 0; i < layout->variable_count; i++)
		encode_variable(&layout->variables[i], out);
	buffer_add_u32(out, layout->relocation_count);
	for (uint32_t i = 0; i < layout->relocation_count; i++)
		encode_relocation(&layout->relocations[i], out);
	buffer_add_u32(out, layout->kernel_count);
	for (uint32_t i = 0; i < layout->kernel_count; i++)
		encode_signature(&layout->kernels[i], out);
}

bool module_layout_decode(struct module_layout *layout, const void *data, uint64_t size,
			  struct arena *arena)
{
	struct decoder decoder = { reader_over(data, size), arena };

	layout->architecture = reader_u32(&decoder.reader);
	layout->data_alignment = reader_u32(&decoder.reader);
	require(&decoder, __builtin_popcount(layout->data_alignment) <= 1);
	layout->data_size = reader_u64(&decoder.reader);
	layout->variables =
		decode_array(&decoder, &layout->variable_count, sizeof *layout->variables);
	for (uint32_t i = 0; i < layout->variable_count; i++)
		decode_variable(&decoder, &layout->variables[i], layout->data_size);
	layout->relocations =
		decode_array(&decoder, &layout->relocation_count, sizeof *layout->relocations);
	for (uint32_t i = 0; i < layout->relocation_count; i++)
		decode_relocation(&decoder, &layout->relocations[i], layout->data_size);
	layout->kernels = decode_array(&decoder, &layout->kernel_count, sizeof *layout->kernels);
	for (uint32_t i = 0; i < layout->kernel_count; i++)
		decode_signature(&decoder, &layout->kernels[i]);
	return !decoder.reader.failed;
}

void kernel_code_encode(const struct kernel_code *code, struct buffer *out)
{
	buffer_add_u32(out, code->variant);
	buffer_add_u32(out, code->flags);
	buffer_add_u32(out, code->parameter_bytes);
	buffer_add_u32(out, code->shared_bytes);
	buffer_add_u32(out, code->local_bytes);
	buffer_add_u32(out, code->lanes);
	buffer_add_u32(out, code->group_bytes);
	encode_text(code->entry, out);
	encode_bytes(code->source, code->source_size, out);
}

bool kernel_code_decode(struct kernel_code *code, const void *data, uint64_t size,
			struct arena *arena)
{
	struct decoder decoder = { reader_over(data, size), arena };
	uint32_t variant = reader_u32(&decoder.reader);

	code->variant = variant;
	code->flags = reader_u32(&decoder.reader);
	code->parameter_bytes = reader_u32(&decoder.reader);
	code->shared_bytes = reader_u32(&decoder.reader);
	code->local_bytes = reader_u32(&decoder.reader);
	code->lanes = reader_u32(&decoder.reader);
	code->group_bytes = reader_u32(&decoder.reader);
	code->entry = decode_text(&decoder);
	code->source = decode_bytes(&decoder, &code->source_size);
	require(&decoder,
		variant < VARIANT_COUNT && code->lanes && code->parameter_bytes <= PARAMETER_LIMIT);
	return !decoder.reader.failed;
}
