runtime_libcocl_la_SOURCES += \
	runtime/workarounds/shelter.c \
	runtime/workarounds/shelter.h \
	runtime/workarounds/shutdown.c \
	runtime/workarounds/shutdown.h
