/* A source, and the machine code of those of its kernels that have been wanted. */
#ifndef COCL_RUNTIME_CPU_PROGRAM_H
#define COCL_RUNTIME_CPU_PROGRAM_H

#include "runtime/compiler/compile.h"
#include "runtime/cpu/objects.h"
#include "runtime/cpu/shared-object.h"

/* The start of PoCL's struct pocl_context. The rest serves printf, which no kernel here uses. */
struct cpu_grid {
	uint64_t groups[3];
	uint64_t offset[3];
	uint64_t work_group[3];
	uint64_t rest[16];
};

/* Each argument is the address of a value, or of a pointer. The kernel's local arrays follow. */
typedef void cpu_group_function(void **arguments, struct cpu_grid *grid, uint64_t x, uint64_t y,
				uint64_t z);

/* One kernel, for one shape of work-group. */
struct cpu_code {
	const char *name;
	size_t work_group[3];
	cpu_group_function *run_group;
	uint32_t argument_count;
	const uint8_t *argument_kinds; /* of enum argument_kind */
	struct shared_object object;
	struct cpu_code *next;
};

struct cpu_program {
	atomic_uint references;
	struct recipe recipe; /* with no kernel */
	const char *title;
	struct cpu_code *_Atomic codes;
	struct buffer texts;
};

/* It copies the recipe's source and options. Without a TITLE, its kernels go by their names. */
struct cpu_program *cpu_program_create(const struct recipe *recipe, const char *title);
void cpu_program_release(struct cpu_program *program);

/* Compile and load the kernel NAME for a shape of work-group now, and not at its first launch. */
bool cpu_program_prepare(struct cpu_program *program, const char *name, const size_t *work_group,
			 struct compile_report *report);

/* NULL if it has not been prepared. */
const struct cpu_code *cpu_program_find(const struct cpu_program *program, const char *name,
					const size_t *work_group);

#endif
