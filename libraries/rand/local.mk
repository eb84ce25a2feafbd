lib_LTLIBRARIES += runtime/libcocl-rand.la
runtime_libcocl_rand_la_SOURCES = \
	libraries/common/generated.c \
	libraries/rand/distribution.c \
	libraries/rand/distribution.h \
	libraries/rand/engine.h \
	libraries/rand/exports.c \
	libraries/rand/functions.def \
	libraries/rand/generator.c \
	libraries/rand/generator.h \
	libraries/rand/philox.c \
	libraries/rand/sobol.c \
	libraries/rand/sobol.h \
	libraries/rand/xorwow.c
runtime_libcocl_rand_la_CFLAGS = $(LIBRARY_CFLAGS) -DAPI_TABLE='"libraries/rand/functions.def"'
runtime_libcocl_rand_la_LIBADD = -lm
runtime_libcocl_rand_la_LDFLAGS = $(LIBRARY_LDFLAGS)
EXTRA_runtime_libcocl_rand_la_DEPENDENCIES = runtime/libcocl.la
