bin_PROGRAMS += tools/cocl-nm
dist_man_MANS += man/cocl-nm.1
tools_cocl_nm_SOURCES = \
	tools/nm/audit-text.c \
	tools/nm/audit.c \
	tools/nm/audit.h \
	tools/nm/commands.h \
	tools/nm/list.c \
	tools/nm/main.c \
	tools/nm/print-gnu.c \
	tools/nm/print-json.c \
	tools/nm/print-llvm.c \
	tools/nm/print.c \
	tools/nm/print.h \
	tools/nm/report.c \
	tools/nm/report.h \
	tools/nm/who.c
tools_cocl_nm_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_nm_LDADD = \
	tools/libnm-cuda.la \
	tools/libcli.la \
	linking/liblinking.la \
	symbols/libsurvey.la \
	symbols/libsymbols.la \
	lib/libbase.la

# cocl-nm --cuda: a stub, to link before tools/libcli.la and lib/libplugin.la, and what it loads.
noinst_LTLIBRARIES += tools/libnm-cuda.la
tools_libnm_cuda_la_SOURCES = \
	tools/nm/cuda.c \
	tools/nm/cuda.h
tools_libnm_cuda_la_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
pkglib_LTLIBRARIES += tools/cocl-nm-cuda.la
tools_cocl_nm_cuda_la_SOURCES = \
	inventory/unit-device.c \
	inventory/unit-functions.c \
	tools/nm/cuda-report.c \
	tools/nm/cuda-report.h
tools_cocl_nm_cuda_la_CFLAGS = $(AM_CFLAGS) $(ELF_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_nm_cuda_la_LDFLAGS = -module -avoid-version
tools_cocl_nm_cuda_la_LIBADD = \
	inventory/libfatbin-input.la \
	tools/libcli.la \
	rewrite/librewrite.la \
	symbols/libsymbols.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-files.la \
	libfatbin/libfatbin-core.la \
	api/libapi.la \
	lib/libbase.la
