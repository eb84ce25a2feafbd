bin_PROGRAMS += tools/cocl-translate
dist_man_MANS += man/cocl-translate.1
tools_cocl_translate_SOURCES = tools/translate/main.c
tools_cocl_translate_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_translate_LDADD = \
	tools/libcli.la \
	translate/libtranslate.la \
	translate/nvvm/libnvvm.la \
	lib/libplugin.la \
	lib/libbase.la
