runtime_libcocl_la_SOURCES += \
	runtime/memory/advice.c \
	runtime/memory/advice.h \
	runtime/memory/heap.c \
	runtime/memory/heap.h \
	runtime/memory/memory-buffer.c \
	runtime/memory/memory-buffer.h \
	runtime/memory/memory-model.h \
	runtime/memory/memory-svm.c \
	runtime/memory/memory-svm.h \
	runtime/memory/mirror-lock.c \
	runtime/memory/mirror-lock.h
