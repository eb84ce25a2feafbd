/* The functions that the tables define. */
#include "runtime/driver/call.h"
#include "runtime/interop/interop.h"

/*
 * Each argument of these functions is an integer or a pointer, and x86-64 passes all such alike. So
 * one signature fits them all, and a function ignores the words beyond its own.
 */
#define WORDS (uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f)
#define DEFINE_FORWARDING(name, need, twin_in_runtime)              \
	cudaError_t forward_##name WORDS __asm__(#twin_in_runtime); \
	DRIVER_FUNCTION(name, need, WORDS, forward_##name(a, b, c, d, e, f))
#define DEFINE_SAME(name, other) DEFINE_FORWARDING(name, NEEDS_CONTEXT_FOR_DEFAULT_STREAM, other)
#define DEFINE_IN_CONTEXT(name, other) DEFINE_FORWARDING(name, NEEDS_CONTEXT, other)

#define DEFINE_SUPPORTED(name, unused)
#define DEFINE_HINT(name, unused)
#define DEFINE_UNSUPPORTED(name, unused)               \
	EXPORT(int, name, (void))                      \
	{                                              \
		return coclUnsupportedFunction(#name); \
	}

#define WITH_TWIN_NONE(define, name, other) define(name, other)
#define WITH_TWIN_PTDS(define, name, other) define(name, other) define(name##_ptds, other##_ptds)
#define WITH_TWIN_PTSZ(define, name, other) define(name, other) define(name##_ptsz, other##_ptsz)

#define API(name, support, twin) WITH_TWIN_##twin(DEFINE_##support, name, name)
#define API_SAME(name, twin_in_runtime, twin) WITH_TWIN_##twin(DEFINE_SAME, name, twin_in_runtime)
#define API_SAME_IN_CONTEXT(name, twin_in_runtime, twin) \
	WITH_TWIN_##twin(DEFINE_IN_CONTEXT, name, twin_in_runtime)
#include "api/driver.def"
#undef API

/* With no profiler attached, NVTX does nothing, and its handles and range numbers are zero. */
#define API(name, support, twin)       \
	EXPORT(uint64_t, name, (void)) \
	{                              \
		return 0;              \
	}
#include "api/nvtx.def"
