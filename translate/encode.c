/*
 * Layouts and kernels as bytes. Only the same translator_version reads them back. Each structure
 * has one function, which lists its fields for both directions.
 */
#include <string.h>

#include "lib/reader.h"
#include "translate/module.h"

enum {
	PARAMETER_LIMIT = 32768
};

struct codec {
	struct buffer *out; /* NULL when decoding. Only then are fields written. */
	struct reader reader;
	struct arena *arena;
};

/* WIDTH is u32 or u64. */
#define CODE(codec, width, field)                               \
	((codec)->out ? buffer_add_##width((codec)->out, field) \
		      : (void)((field) = reader_##width(&(codec)->reader)))

/* Only the count, and room for the items. */
#define CODE_ARRAY(codec, items, count)                     \
	((codec)->out ? buffer_add_u32((codec)->out, count) \
		      : (void)((items) = decode_array(codec, &(count), sizeof *(items))))

#define CODE_BYTES(codec, data, size)                          \
	((codec)->out ? encode_bytes(data, size, (codec)->out) \
		      : (void)((data) = decode_bytes(codec, &(size))))

const char *kernel_variant_name(enum kernel_variant variant)
{
	static const char *const names[VARIANT_COUNT] = { "block-rows", "block-any", "thread",
							  "thread-ptx" };

	return names[variant];
}

static void require(struct codec *codec, bool condition)
{
	codec->reader.failed |= !condition;
}

static void encode_bytes(const void *data, uint64_t size, struct buffer *out)
{
	buffer_add_u64(out, size);
	buffer_add(out, data, size);
}

static void *decode_bytes(struct codec *codec, uint64_t *size)
{
	*size = reader_u64(&codec->reader);

	const uint8_t *data = reader_take(&codec->reader, *size);
	char *copy = data ? arena_copy(codec->arena, data, *size) : NULL;

	require(codec, copy);
	return copy;
}

/* The count is 0 after a failure. */
static void *decode_array(struct codec *codec, uint32_t *count, size_t size)
{
	*count = reader_u32(&codec->reader);

	void *items = *count <= reader_left(&codec->reader)
			      ? arena_allocate(codec->arena, *count, size)
			      : NULL;

	require(codec, items);
	if (codec->reader.failed)
		*count = 0;
	return items;
}

static void code_text(struct codec *codec, const char **text)
{
	uint64_t size = codec->out ? strlen(*text) : 0;

	CODE_BYTES(codec, *text, size);
}

static bool fits(uint64_t offset, uint64_t size, uint64_t whole)
{
	return offset <= whole && size <= whole - offset;
}

static void code_variable(struct codec *codec, struct module_variable *variable, uint64_t data_size)
{
	code_text(codec, &variable->name);
	CODE(codec, u64, variable->offset);
	CODE(codec, u64, variable->size);
	CODE(codec, u32, variable->managed);
	CODE(codec, u32, variable->constant);
	CODE_BYTES(codec, variable->initial, variable->initial_size);
	require(codec, fits(variable->offset, variable->size, data_size) &&
			       variable->initial_size <= variable->size);
}

static void code_relocation(struct codec *codec, struct relocation *relocation, uint64_t data_size)
{
	CODE(codec, u64, relocation->offset);
	CODE(codec, u64, relocation->target);
	CODE(codec, u32, relocation->first_byte);
	CODE(codec, u32, relocation->byte_count);
	require(codec,
		fits(relocation->offset, relocation->byte_count, data_size) &&
			fits(relocation->first_byte, relocation->byte_count, sizeof(uint64_t)));
}

static void code_signature(struct codec *codec, struct kernel_signature *kernel)
{
	code_text(codec, &kernel->name);
	CODE(codec, u32, kernel->parameter_bytes);
	CODE(codec, u32, kernel->max_threads);
	CODE(codec, u32, kernel->least_blocks);
	for (int axis = 0; axis < 3; axis++)
		CODE(codec, u32, kernel->required_block[axis]);
	require(codec, kernel->parameter_bytes <= PARAMETER_LIMIT);
	CODE_ARRAY(codec, kernel->parameters, kernel->parameter_count);
	for (uint32_t i = 0; i < kernel->parameter_count; i++) {
		struct kernel_parameter *parameter = &kernel->parameters[i];

		CODE(codec, u32, parameter->offset);
		CODE(codec, u32, parameter->size);
		require(codec, fits(parameter->offset, parameter->size, kernel->parameter_bytes));
	}
}

static bool code_layout(struct codec *codec, struct module_layout *layout)
{
	CODE(codec, u32, layout->architecture);
	CODE(codec, u32, layout->data_alignment);
	require(codec, __builtin_popcount(layout->data_alignment) <= 1);
	CODE(codec, u64, layout->data_size);
	CODE_ARRAY(codec, layout->variables, layout->variable_count);
	for (uint32_t i = 0; i < layout->variable_count; i++)
		code_variable(codec, &layout->variables[i], layout->data_size);
	CODE_ARRAY(codec, layout->relocations, layout->relocation_count);
	for (uint32_t i = 0; i < layout->relocation_count; i++)
		code_relocation(codec, &layout->relocations[i], layout->data_size);
	CODE_ARRAY(codec, layout->kernels, layout->kernel_count);
	for (uint32_t i = 0; i < layout->kernel_count; i++)
		code_signature(codec, &layout->kernels[i]);
	return !codec->reader.failed;
}

static bool code_kernel(struct codec *codec, struct kernel_code *code)
{
	CODE(codec, u32, code->variant);
	CODE(codec, u32, code->flags);
	CODE(codec, u32, code->parameter_bytes);
	CODE(codec, u32, code->shared_bytes);
	CODE(codec, u32, code->local_bytes);
	CODE(codec, u32, code->lanes);
	CODE(codec, u32, code->group_bytes);
	code_text(codec, &code->entry);
	CODE_BYTES(codec, code->source, code->source_size);
	require(codec, (uint32_t)code->variant < VARIANT_COUNT && code->lanes &&
			       code->parameter_bytes <= PARAMETER_LIMIT);
	return !codec->reader.failed;
}

void module_layout_encode(const struct module_layout *layout, struct buffer *out)
{
	code_layout(&(struct codec){ .out = out }, (struct module_layout *)layout);
}

bool module_layout_decode(struct module_layout *layout, const void *data, uint64_t size,
			  struct arena *arena)
{
	return code_layout(&(struct codec){ NULL, reader_over(data, size), arena }, layout);
}

void kernel_code_encode(const struct kernel_code *code, struct buffer *out)
{
	code_kernel(&(struct codec){ .out = out }, (struct kernel_code *)code);
}

bool kernel_code_decode(struct kernel_code *code, const void *data, uint64_t size,
			struct arena *arena)
{
	return code_kernel(&(struct codec){ NULL, reader_over(data, size), arena }, code);
}
