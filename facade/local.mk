# Link api and libbase after this.
noinst_LTLIBRARIES += facade/libfacade.la
facade_libfacade_la_SOURCES = \
	facade/facade.c \
	facade/facade.h \
	facade/library-file.c \
	facade/library-file.h \
	facade/wrapper.c
