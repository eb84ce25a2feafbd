runtime_libcocl_la_SOURCES += \
	runtime/submit/children.c \
	runtime/submit/children.h \
	runtime/submit/copy.c \
	runtime/submit/copy.h \
	runtime/submit/executable.c \
	runtime/submit/executable.h \
	runtime/submit/stream-work.c \
	runtime/submit/worker.c \
	runtime/submit/worker.h
