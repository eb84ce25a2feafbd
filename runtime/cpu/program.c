#include "runtime/cpu/program.h"

#include <stdlib.h>
#include <string.h>

#include "lib/error.h"
#include "runtime/compiler/message.h"

struct cpu_program *cpu_program_create(const struct recipe *recipe, const char *title)
{
	struct cpu_program *program = calloc(1, sizeof *program);

	if (!program)
		return NULL;
	message_add_text(&program->texts, recipe->source);
	message_add_text(&program->texts, recipe->options);
	message_add_text(&program->texts, title ? title : "");
	if (program->texts.failed) {
		buffer_release(&program->texts);
		free(program);
		return NULL;
	}

	struct reader texts = reader_over(program->texts.data, program->texts.size);

	program->references = 1;
	program->recipe.device = recipe->device;
	program->recipe.source = reader_text(&texts);
	program->recipe.options = reader_text(&texts);
	program->title = title ? reader_text(&texts) : NULL;
	return program;
}

void cpu_program_release(struct cpu_program *program)
{
	if (--program->references)
		return;
	while (program->codes) {
		struct cpu_code *code = program->codes;

		program->codes = code->next;
		shared_object_unload(&code->object);
		free(code);
	}
	buffer_release(&program->texts);
	free(program);
}

const struct cpu_code *cpu_program_find(const struct cpu_program *program, const char *name,
					const size_t *work_group)
{
	for (const struct cpu_code *code = program->codes; code; code = code->next)
		if (memcmp(code->work_group, work_group, sizeof code->work_group) == 0 &&
		    strcmp(code->name, name) == 0)
			return code;
	return NULL;
}

/* The code holds copies of its name and kinds, after itself. */
static bool add_code(struct cpu_program *program, const struct cpu_code *wanted)
{
	size_t name_bytes = strlen(wanted->name) + 1;
	struct cpu_code *code = malloc(sizeof *code + name_bytes + wanted->argument_count);

	if (!code)
		return false;
	*code = *wanted;
	code->name = memcpy(code + 1, wanted->name, name_bytes);
	code->argument_kinds = memcpy((char *)(code + 1) + name_bytes, wanted->argument_kinds,
				      wanted->argument_count);
	code->next = program->codes;
	while (!atomic_compare_exchange_weak(&program->codes, &code->next, code))
		continue;
	return true;
}

static bool load(const struct recipe *recipe, const struct buffer *machine_code, void *its_program,
		 struct compile_report *report)
{
	struct cpu_program *program = its_program;
	struct reader reader = reader_over(machine_code->data, machine_code->size);
	struct cpu_code code = { .name = recipe->kernel };
	struct error error = { "out of memory" };
	struct buffer function = { 0 };

	memcpy(code.work_group, recipe->work_group, sizeof code.work_group);
	code.argument_count = reader_u32(&reader);
	code.argument_kinds = reader_take(&reader, code.argument_count);
	buffer_printf(&function, "_pocl_kernel_%s_workgroup", code.name);
	if (!function.failed)
		code.run_group = shared_object_load(
			&code.object, reader_slice(&reader, reader.position, reader_left(&reader)),
			function.data, program->title ? program->title : code.name, &error);

	bool done = code.run_group && add_code(program, &code);

	if (!done && code.run_group)
		shared_object_unload(&code.object);
	buffer_release(&function);
	return done || compile_fail(report, CL_INVALID_BINARY, error.text);
}

bool cpu_program_prepare(struct cpu_program *program, const char *name, const size_t *work_group,
			 struct compile_report *report)
{
	struct recipe recipe = program->recipe;

	recipe.kernel = name;
	memcpy(recipe.work_group, work_group, sizeof recipe.work_group);
	return compile_and_load(&recipe, load, program, report);
}
