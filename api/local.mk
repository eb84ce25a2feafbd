noinst_LTLIBRARIES += api/libapi.la
api_libapi_la_SOURCES = \
	api/compilers.c \
	api/compilers.def \
	api/compilers.h \
	api/cuda-types.h \
	api/cudart-errors.def \
	api/cudart.def \
	api/cudart.h \
	api/driver-errors.def \
	api/driver-introductions.def \
	api/driver-revisions.def \
	api/driver.def \
	api/dropped.def \
	api/expand.h \
	api/export.h \
	api/libraries.def \
	api/nvtx.def \
	api/opencl.def \
	api/releases.c \
	api/releases.def \
	api/releases.h \
	api/table.c \
	api/table.h

# A macro cannot include a file, so this writes the lines that bring in each stand-in's table.
api/stand-ins.inc: api/libraries.def
	$(AM_V_GEN)$(MKDIR_P) api && \
	for folder in `$(SED) -n 's/^STAND_IN(\([a-z0-9]*\),.*/\1/p' $(srcdir)/api/libraries.def`; do \
		echo "#define API_TABLE \"libraries/$$folder/functions.def\"" && \
		echo "#define API_EXPORT(...) ROW(API_STAND_IN_$$folder, __VA_ARGS__)" && \
		echo '#include "api/expand.h"' || exit; \
	done >$@.new && mv $@.new $@
$(api_libapi_la_OBJECTS): | api/stand-ins.inc
BUILT_SOURCES += api/stand-ins.inc
CLEANFILES += api/stand-ins.inc
