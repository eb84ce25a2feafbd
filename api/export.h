/* Defining the functions that our libraries export. Each of NVIDIA's has a row in a table. */
#ifndef COCL_API_EXPORT_H
#define COCL_API_EXPORT_H

#include <stdint.h>

/* Begin the definition of an export. */
#define EXPORT(type, name, parameters)                               \
	__attribute__((visibility("default"))) type name parameters; \
	type name parameters

/*
 * Say, once, that NAME is not supported. It starts with a function's name, whose library's refusal
 * is returned, or a text if the function describes errors. This is libcocl's.
 */
intptr_t coclUnsupportedFunction(const char *name);

/* Callers pass arguments and clean them up, so a function that reads none fits them all. */
#define EXPORT_UNSUPPORTED(name)                       \
	EXPORT(intptr_t, name, (void))                 \
	{                                              \
		return coclUnsupportedFunction(#name); \
	}

#endif
