/* The functions that the tables define. */
#include "runtime/driver/call.h"

/* EACH(F, int, void *) is F(int, first), F(void *, second). An eighth type does not compile. */
#define EACH_1(F, a) F(a, first)
#define EACH_2(F, a, b) EACH_1(F, a), F(b, second)
#define EACH_3(F, a, b, c) EACH_2(F, a, b), F(c, third)
#define EACH_4(F, a, b, c, d) EACH_3(F, a, b, c), F(d, fourth)
#define EACH_5(F, a, b, c, d, e) EACH_4(F, a, b, c, d), F(e, fifth)
#define EACH_6(F, a, b, c, d, e, f) EACH_5(F, a, b, c, d, e), F(f, sixth)
#define EACH_7(F, a, b, c, d, e, f, g) EACH_6(F, a, b, c, d, e, f), F(g, seventh)
#define PICK(a, b, c, d, e, f, g, count, ...) EACH_##count
#define EACH(F, ...) PICK(__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, 0)(F, __VA_ARGS__)
#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name

#define FORWARD_NONE(name, function, need, ...)                     \
	DRIVER_FUNCTION(name, need, (EACH(PARAMETER, __VA_ARGS__)), \
			function(EACH(ARGUMENT, __VA_ARGS__)))
#define FORWARD_PTSZ(name, function, ...)         \
	FORWARD_NONE(name, function, __VA_ARGS__) \
	FORWARD_NONE(name##_ptsz, function##_ptsz, __VA_ARGS__)

#define DEFINE_SUPPORTED(name)
#define DEFINE_HINT(name)
#define DEFINE_REFUSED(name)
#define DEFINE_UNSUPPORTED EXPORT_UNSUPPORTED

#define WITH_TWIN_NONE(define, name) define(name)
#define WITH_TWIN_PTDS(define, name) define(name) define(name##_ptds)
#define WITH_TWIN_PTSZ(define, name) define(name) define(name##_ptsz)

#define API(name, support, twin) WITH_TWIN_##twin(DEFINE_##support, name)
#define API_SAME(name, function, twin, ...) \
	FORWARD_##twin(name, function, NEEDS_CONTEXT_FOR_DEFAULT_STREAM, __VA_ARGS__)
#define API_SAME_IN_CONTEXT(name, function, twin, ...) \
	FORWARD_##twin(name, function, NEEDS_CONTEXT, __VA_ARGS__)
#include "api/driver.def"
#undef API

/* With no profiler attached, NVTX does nothing, and its handles and range numbers are zero. */
#define API(name, support, twin)       \
	EXPORT(uint64_t, name, (void)) \
	{                              \
		return 0;              \
	}
#include "api/nvtx.def"
