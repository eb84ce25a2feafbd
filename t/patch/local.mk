TESTS += \
	t/patch/appended.sh \
	t/patch/bundle.sh \
	t/patch/check.sh \
	t/patch/command.sh \
	t/patch/device-link.sh \
	t/patch/dynamic.sh \
	t/patch/embedding.sh \
	t/patch/folder.sh \
	t/patch/frozen.sh \
	t/patch/in-place.sh \
	t/patch/killed.sh \
	t/patch/large.sh \
	t/patch/libraries.sh \
	t/patch/linkers.sh \
	t/patch/matrix.sh \
	t/patch/precompile.sh \
	t/patch/sectionless.sh

check_PROGRAMS += t/patch/list-cudart
t_patch_list_cudart_SOURCES = t/patch/list-cudart.c
t_patch_list_cudart_LDADD = \
	rewrite/librewrite.la \
	symbols/libsymbols.la \
	translate/libtranslate.la \
	libfatbin/libfatbin-files.la \
	libfatbin/libfatbin-core.la \
	api/libapi.la \
	lib/libbase.la
