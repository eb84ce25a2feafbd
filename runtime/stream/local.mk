runtime_libcocl_la_SOURCES += \
	runtime/stream/event.c \
	runtime/stream/event.h \
	runtime/stream/operation.h \
	runtime/stream/staging.c \
	runtime/stream/staging.h \
	runtime/stream/stream-progress.c \
	runtime/stream/stream-progress.h \
	runtime/stream/stream.c \
	runtime/stream/stream.h \
	runtime/stream/transfer.c \
	runtime/stream/transfer.h
