# Link symbols, translate, libfatbin-files and libfatbin-core after this.
noinst_LTLIBRARIES += inventory/libfatbin-input.la
inventory_libfatbin_input_la_SOURCES = \
	inventory/fatbin-input.c \
	inventory/fatbin-input.h \
	inventory/fatbin-symbols.c \
	inventory/fatbin-symbols.h
inventory_libfatbin_input_la_CFLAGS = $(AM_CFLAGS) $(ELF_CFLAGS) $(JANSSON_CFLAGS)
