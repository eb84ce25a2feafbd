noinst_LTLIBRARIES += symbols/libsymbols.la
symbols_libsymbols_la_SOURCES = \
	symbols/archive.c \
	symbols/demangle.c \
	symbols/demangle.h \
	symbols/elf-dynamic.c \
	symbols/elf-dynamic.h \
	symbols/elf-file.c \
	symbols/elf-file.h \
	symbols/elf-lto.c \
	symbols/elf-parts.c \
	symbols/elf-parts.h \
	symbols/elf-position.c \
	symbols/elf-symbols.c \
	symbols/elf-versions.c \
	symbols/foreign-child.c \
	symbols/foreign.c \
	symbols/foreign.h \
	symbols/input.c \
	symbols/input.h \
	symbols/name-text.c \
	symbols/name-text.h \
	symbols/object.c \
	symbols/object.h
symbols_libsymbols_la_CFLAGS = $(AM_CFLAGS) $(ELF_CFLAGS)
symbols_libsymbols_la_LIBADD = lib/libcommands.la lib/libplugin.la $(ELF_LIBS) $(IBERTY_LIBS)

# What cocl-nm does with them. Link symbols/libsymbols.la after this.
noinst_LTLIBRARIES += symbols/libsurvey.la
symbols_libsurvey_la_SOURCES = \
	symbols/demangle-cache.c \
	symbols/demangle-cache.h \
	symbols/query.c \
	symbols/query.h \
	symbols/scan.c \
	symbols/scan.h \
	symbols/select.c \
	symbols/select.h \
	symbols/who.c \
	symbols/who.h
symbols_libsurvey_la_CFLAGS = $(AM_CFLAGS) $(XXHASH_CFLAGS)

pkglib_LTLIBRARIES += symbols/llvm-objects.la
symbols_llvm_objects_la_SOURCES = \
	symbols/llvm-module.cc \
	symbols/llvm-module.h
symbols_llvm_objects_la_CXXFLAGS = $(AM_CXXFLAGS) $(LLVM_CXXFLAGS)
symbols_llvm_objects_la_LDFLAGS = -module -avoid-version
symbols_llvm_objects_la_LIBADD = $(LLVM_LIBS)
