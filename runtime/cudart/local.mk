runtime_libcocl_la_SOURCES += \
	runtime/cudart/array.c \
	runtime/cudart/capture.c \
	runtime/cudart/copy-3d.c \
	runtime/cudart/copy-3d.h \
	runtime/cudart/copy.c \
	runtime/cudart/device.c \
	runtime/cudart/error.c \
	runtime/cudart/error.h \
	runtime/cudart/export.h \
	runtime/cudart/function.c \
	runtime/cudart/graph-launch.c \
	runtime/cudart/graph-node.c \
	runtime/cudart/graph-read.c \
	runtime/cudart/graph-types.h \
	runtime/cudart/graph.c \
	runtime/cudart/launch.c \
	runtime/cudart/managed.c \
	runtime/cudart/memory.c \
	runtime/cudart/peer.c \
	runtime/cudart/pool.c \
	runtime/cudart/properties.c \
	runtime/cudart/properties.def \
	runtime/cudart/register.c \
	runtime/cudart/stream.c \
	runtime/cudart/texture-object.c \
	runtime/cudart/texture-reference.c
