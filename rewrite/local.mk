# Link symbols, translate, libfatbin-files, libfatbin-core, libapi and libbase after this.
noinst_LTLIBRARIES += rewrite/librewrite.la
rewrite_librewrite_la_SOURCES = \
	rewrite/archive.c \
	rewrite/archive.h \
	rewrite/bytecode.c \
	rewrite/bytecode.h \
	rewrite/code-map.c \
	rewrite/code-map.h \
	rewrite/dependencies.c \
	rewrite/dependencies.h \
	rewrite/dynamic-room.c \
	rewrite/dynamic-room.h \
	rewrite/image.c \
	rewrite/image.h \
	rewrite/kernels.c \
	rewrite/kernels.h \
	rewrite/layout.c \
	rewrite/layout.h \
	rewrite/linkable.c \
	rewrite/linkable.h \
	rewrite/links.c \
	rewrite/links.h \
	rewrite/object-plan.c \
	rewrite/object-survey.c \
	rewrite/object.h \
	rewrite/original.c \
	rewrite/original.h \
	rewrite/patch.c \
	rewrite/patch.h \
	rewrite/plan.c \
	rewrite/plan.h \
	rewrite/redirect.c \
	rewrite/redirect.h \
	rewrite/rewrite.c \
	rewrite/rewrite.h \
	rewrite/routines-symbols.c \
	rewrite/routines-uses.c \
	rewrite/routines.h \
	rewrite/stripped-callers.c \
	rewrite/stripped-hooks.c \
	rewrite/stripped.c \
	rewrite/stripped.h \
	rewrite/survey-device-code.c \
	rewrite/survey-imports.c \
	rewrite/survey-loaders.c \
	rewrite/survey-static.c \
	rewrite/survey-toolkit.c \
	rewrite/survey.c \
	rewrite/survey.h \
	rewrite/tables-read.c \
	rewrite/tables.c \
	rewrite/tables.h \
	rewrite/triage.c \
	rewrite/triage.h \
	rewrite/undo.c \
	rewrite/undo.h \
	rewrite/verdict.c \
	rewrite/verdict.h \
	rewrite/x86.c \
	rewrite/x86.h
rewrite_librewrite_la_CFLAGS = $(AM_CFLAGS) $(CAPSTONE_CFLAGS) $(ELF_CFLAGS) $(XXHASH_CFLAGS)
rewrite_librewrite_la_LIBADD = $(CAPSTONE_LIBS) $(ELF_LIBS) $(XXHASH_LIBS)
