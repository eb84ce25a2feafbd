bin_PROGRAMS += tools/cocl-patch
dist_man_MANS += man/cocl-patch.1
tools_cocl_patch_SOURCES = \
	deploy/bundle.c \
	deploy/compilers.c \
	deploy/compilers.h \
	deploy/folder.c \
	deploy/precompile.c \
	deploy/staging.c \
	deploy/staging.h \
	inventory/links.c \
	inventory/links.h \
	inventory/needs.c \
	inventory/needs.h \
	inventory/tree.c \
	inventory/tree.h \
	tools/patch/report.c \
	inventory/check.c \
	tools/patch/report.h \
	tools/patch/main.c \
	tools/common/progress.c \
	tools/common/progress.h
tools_cocl_patch_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_patch_LDADD = \
	tools/libcli.la \
	rewrite/librewrite.la \
	linking/liblinking.la \
	symbols/libsymbols.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-files.la \
	libfatbin/libfatbin-core.la \
	api/libapi.la \
	lib/libbase.la
