bin_PROGRAMS += tools/cocl-run
dist_man_MANS += man/cocl-run.1
tools_cocl_run_SOURCES = \
	tools/run/main.c \
	tools/run/reach.c \
	tools/run/reach.h
tools_cocl_run_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tools_cocl_run_LDADD = \
	tools/libcli.la \
	lib/libcommands.la \
	lib/libplugin.la \
	lib/libbase.la
