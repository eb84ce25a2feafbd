RUNTIME_CPPFLAGS = -DCL_TARGET_OPENCL_VERSION=200 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS

lib_LTLIBRARIES += runtime/libcocl.la
runtime_libcocl_la_SOURCES =
runtime_libcocl_la_CFLAGS = $(AM_CFLAGS) $(RUNTIME_CPPFLAGS) $(OPENCL_CFLAGS) $(XXHASH_CFLAGS)
runtime_libcocl_la_LIBADD = \
	facade/libfacade.la \
	api/libapi.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-core.la \
	lib/libbase.la \
	-lm
# nodelete: its exit handlers, and the driver's threads, outlive a library that loaded it.
# It has an entry point, since it is also the compiler process: see compiler/spawn.h. That has
# no program to show it the libraries of a bundle, hence the run path.
runtime_libcocl_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,--entry=compiler_process_main \
	-Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=runtime/libcocl.map -Wl,--no-undefined-version
EXTRA_runtime_libcocl_la_DEPENDENCIES = runtime/libcocl.map

runtime/libcocl.map: runtime/libcocl.map.in api/expand.h api/cudart.def api/driver.def \
		api/dropped.def api/nvtx.def
	$(AM_V_GEN)$(MKDIR_P) runtime && \
	$(CC) -E -P -x c -I$(top_srcdir) -o $@ $(top_srcdir)/runtime/libcocl.map.in
CLEANFILES += runtime/libcocl.map

dist_man_MANS += man/libcocl.7
