# What a file holds. It is apart from the rest, which would bring linking/ into a plug-in. Link
# symbols, translate, libfatbin-files and libfatbin-core after it, and for units.h rewrite too.
noinst_LTLIBRARIES += inventory/libcontents.la
inventory_libcontents_la_SOURCES = \
	inventory/entries.c \
	inventory/entries.h \
	inventory/entry-filter.c \
	inventory/entry-filter.h \
	inventory/entry-symbols.c \
	inventory/entry-symbols.h \
	inventory/unit-device.c \
	inventory/unit-functions.c \
	inventory/unit-reading.h \
	inventory/units.c \
	inventory/units.h

# What a file or a folder needs, and whether it will run. Link rewrite and linking after it.
noinst_LTLIBRARIES += inventory/libinventory.la
inventory_libinventory_la_SOURCES = \
	inventory/check-file.c \
	inventory/check-file.h \
	inventory/check.c \
	inventory/check.h \
	inventory/links.c \
	inventory/links.h \
	inventory/needs.c \
	inventory/needs.h \
	inventory/paths.c \
	inventory/paths.h \
	inventory/reporter.h \
	inventory/scripts.c \
	inventory/scripts.h \
	inventory/spread.c \
	inventory/spread.h \
	inventory/tree.c \
	inventory/tree.h
