runtime_libcocl_la_SOURCES += \
	runtime/compile/build.c \
	runtime/compile/build.h \
	runtime/compile/program.c \
	runtime/compile/program.h \
	runtime/compile/rehearsal.c \
	runtime/compile/rehearsal.h
