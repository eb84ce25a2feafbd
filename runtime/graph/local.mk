runtime_libcocl_la_SOURCES += \
	runtime/graph/capture.c \
	runtime/graph/capture.h \
	runtime/graph/graph-condition.c \
	runtime/graph/graph-condition.h \
	runtime/graph/graph-memory.c \
	runtime/graph/graph-memory.h \
	runtime/graph/graph.c \
	runtime/graph/graph.h
