# Link symbols, translate, libfatbin-files and libfatbin-core after this.
noinst_LTLIBRARIES += inventory/libfatbin-input.la
inventory_libfatbin_input_la_SOURCES = \
	inventory/entries.c \
	inventory/entries.h \
	inventory/entry-symbols.c \
	inventory/entry-symbols.h
inventory_libfatbin_input_la_CFLAGS = $(AM_CFLAGS) $(ELF_CFLAGS) $(JANSSON_CFLAGS)
