/* Modules that a program loads itself. A CUfunction or CUkernel is what the runtime calls a stub.
 */
#ifndef COCL_RUNTIME_DRIVER_MODULE_H
#define COCL_RUNTIME_DRIVER_MODULE_H

#include <stdbool.h>

/* The CUjit_options of one call. */
struct jit_options {
	unsigned int count;
	const int *names;
	void **values;
};

/* Fill in the logs that OPTIONS ask for. ERROR_TEXT may be empty. */
void jit_options_report(const struct jit_options *options, const char *error_text);

/* False if they have a count but lack an array. */
bool jit_options_are_whole(const struct jit_options *options);

#endif
