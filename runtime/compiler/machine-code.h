/*
 * In the compiler process: a kernel's machine code, from PoCL. For each shape of work-group PoCL
 * links a shared object, whose function _pocl_kernel_NAME_workgroup runs one group. cpu/ calls that
 * in the program, which therefore needs neither PoCL nor LLVM.
 *
 * Machine code is the number of the kernel's arguments, in 32 bits; a byte of enum argument_kind
 * for each; and the shared object.
 */
#ifndef COCL_RUNTIME_COMPILER_MACHINE_CODE_H
#define COCL_RUNTIME_COMPILER_MACHINE_CODE_H

#include "runtime/compiler/compile.h"
#include "runtime/opencl/drivers.h"

/* The program must be built with this. */
#define MACHINE_CODE_OPTION "-cl-kernel-arg-info"

enum argument_kind {
	ARGUMENT_IS_VALUE,
	ARGUMENT_IS_BUFFER,
	ARGUMENT_IS_LOCAL,
};

/* Whether the device has the quirk gives_machine_code, and that code can be taken from it. */
bool machine_code_is_offered(const struct driver_device *device);

/* Put it in the empty buffer CODE. It fails if it was made before, from the same PROGRAM. */
cl_int machine_code_make(cl_context context, cl_device_id device, cl_program program,
			 const struct recipe *recipe, struct buffer *code);

#endif
