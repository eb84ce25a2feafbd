runtime_libcocl_la_SOURCES += \
	runtime/services/fault.c \
	runtime/services/fault.h \
	runtime/services/format.c \
	runtime/services/format.h \
	runtime/services/messages.c \
	runtime/services/messages.h
