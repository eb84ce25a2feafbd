lib_LTLIBRARIES += runtime/libcocl-fft.la
runtime_libcocl_fft_la_SOURCES = \
	libraries/common/generated.c \
	libraries/common/opencl.c \
	libraries/fft/exports.c \
	libraries/fft/functions.def \
	libraries/fft/layout.h \
	libraries/fft/plan.c \
	libraries/fft/plan.h \
	libraries/fft/shape.h \
	libraries/fft/stockham.c \
	libraries/fft/stockham.h \
	libraries/fft/transform.c \
	libraries/fft/transform.h \
	libraries/fft/vkfft.c \
	libraries/fft/vkfft.h
runtime_libcocl_fft_la_CFLAGS = $(LIBRARY_CFLAGS) -DAPI_TABLE='"libraries/fft/functions.def"'
runtime_libcocl_fft_la_LIBADD = lib/libbase.la -lm
runtime_libcocl_fft_la_LDFLAGS = $(LIBRARY_LDFLAGS)
EXTRA_runtime_libcocl_fft_la_DEPENDENCIES = runtime/libcocl.la

libraries/fft/convert.inc: translate/embed.awk libraries/fft/layout.h libraries/fft/convert.cl
	$(EMBED_KERNELS)
libraries/fft/stockham.inc: translate/embed.awk libraries/fft/layout.h libraries/fft/stockham.cl
	$(EMBED_KERNELS)
BUILT_SOURCES += libraries/fft/convert.inc libraries/fft/stockham.inc
CLEANFILES += libraries/fft/convert.inc libraries/fft/stockham.inc
$(runtime_libcocl_fft_la_OBJECTS): | $(BUILT_SOURCES)
