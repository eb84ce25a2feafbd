runtime_libcocl_la_SOURCES += \
	runtime/compile/build.c \
	runtime/compile/build.h \
	runtime/compile/requirements.c \
	runtime/compile/requirements.h
