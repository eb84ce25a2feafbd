# A command is built as tools/cocl-NAME. It links tools/libcli.la, and lib/libbase.la last.
noinst_LTLIBRARIES += tools/libcli.la
tools_libcli_la_SOURCES = \
	tools/common/cli.c \
	tools/common/cli.h \
	tools/common/progress.c \
	tools/common/progress.h
tools_libcli_la_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_libcli_la_LIBADD = $(JANSSON_LIBS)
