/*
 * How cocl-patch --precompile has libcocl fill its cache. It is private to the two, and may change
 * with any version. It is for one thread, in a process that does nothing else with CUDA or OpenCL.
 */
#ifndef COCL_RUNTIME_INTEROP_PRECOMPILE_H
#define COCL_RUNTIME_INTEROP_PRECOMPILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRECOMPILER_SYMBOL "coclPrecompiler"

struct module;

enum precompile_outcome {
	PRECOMPILE_DONE,
	PRECOMPILE_UNSUPPORTED, /* it could not run either */
	PRECOMPILE_FAILED,
	PRECOMPILE_OUTCOME_COUNT
};

/* Each prints the cause of a failure. */
struct precompiler {
	/* The name of the first device, or NULL if there is none, or no cache to fill. */
	const char *(*start)(void);
	/* PATH and TEXT, which is PTX, must outlive the module. */
	struct module *(*open)(const char *path, const char *text, size_t size);
	enum precompile_outcome (*compile)(struct module *module, uint32_t kernel);
	void (*close)(struct module *module);
};

/* The export. It gives NULL unless VERSION is its own PACKAGE_VERSION. */
typedef const struct precompiler *precompiler_getter(const char *version);
precompiler_getter coclPrecompiler;

#endif
