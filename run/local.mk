# These are built beside libcocl, as they are installed beside the links to it.
pkglib_LTLIBRARIES += runtime/cocl-audit.la
runtime_cocl_audit_la_SOURCES = \
	run/ask.c \
	run/ask.h \
	run/audit.c \
	run/mapped.h \
	run/origin.c \
	run/origin.h \
	run/ptxas.c \
	run/static-cudart.c \
	run/static-cudart.h \
	run/static-tls.c \
	run/static-tls.h
runtime_cocl_audit_la_LDFLAGS = -module -avoid-version -Wl,-z,now
runtime_cocl_audit_la_LIBADD = \
	facade/libfacade.la \
	libfatbin/libcarried-ptx.la \
	api/libapi.la \
	lib/libbase.la

pkglib_LTLIBRARIES += runtime/cocl-ptxas.la
runtime_cocl_ptxas_la_SOURCES = \
	run/mapped.h \
	run/ptxas-module.c \
	run/ptxas.c \
	run/static-tls.c \
	run/static-tls.h
runtime_cocl_ptxas_la_LDFLAGS = $(runtime_cocl_audit_la_LDFLAGS)
runtime_cocl_ptxas_la_LIBADD = libfatbin/libcarried-ptx.la lib/libbase.la

helperdir = $(pkglibdir)
helper_PROGRAMS = runtime/cocl-run-helper
runtime_cocl_run_helper_SOURCES = \
	run/cudart-map.c \
	run/cudart-map.h \
	run/helper.c \
	run/helper.h \
	runtime/base/lock.c \
	runtime/base/log.c \
	runtime/base/settings.c \
	runtime/compiler/cache.c
runtime_cocl_run_helper_CFLAGS = $(AM_CFLAGS) $(CAPSTONE_CFLAGS) $(ELF_CFLAGS)
runtime_cocl_run_helper_LDADD = \
	facade/libfacade.la \
	rewrite/librewrite.la \
	symbols/libsymbols.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-files.la \
	libfatbin/libfatbin-core.la \
	api/libapi.la \
	lib/libbase.la

stubsdir = $(pkglibdir)/stubs
stubs_LTLIBRARIES = run/libcuda.la
run_libcuda_la_SOURCES = run/driver-stub.c
run_libcuda_la_LDFLAGS = -version-info 1:0:0
