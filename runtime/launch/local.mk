runtime_libcocl_la_SOURCES += \
	runtime/launch/arguments.c \
	runtime/launch/arguments.h \
	runtime/launch/dispatch.c \
	runtime/launch/dispatch.h \
	runtime/launch/library-queue.h \
	runtime/launch/library.c \
	runtime/launch/library.h \
	runtime/launch/occupancy.c \
	runtime/launch/occupancy.h
