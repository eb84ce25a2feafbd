bin_PROGRAMS += tools/cocl-patch
dist_man_MANS += man/cocl-patch.1
tools_cocl_patch_SOURCES = \
	tools/patch/main.c \
	tools/patch/report.c \
	tools/patch/report.h \
	tools/patch/summary.c \
	tools/patch/summary.h
tools_cocl_patch_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_patch_LDADD = \
	tools/libcli.la \
	deploy/libdeploy.la \
	inventory/libinventory.la \
	rewrite/librewrite.la \
	linking/liblinking.la \
	symbols/libsymbols.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-files.la \
	libfatbin/libfatbin-core.la \
	api/libapi.la \
	lib/libbase.la
