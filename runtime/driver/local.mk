runtime_libcocl_la_SOURCES += \
	runtime/driver/array.c \
	runtime/driver/call.c \
	runtime/driver/call.h \
	runtime/driver/capture.c \
	runtime/driver/children.c \
	runtime/driver/children.h \
	runtime/driver/container.c \
	runtime/driver/container.h \
	runtime/driver/context-stack.c \
	runtime/driver/context-stack.h \
	runtime/driver/context.c \
	runtime/driver/copy.c \
	runtime/driver/device.c \
	runtime/driver/dlopen.c \
	runtime/driver/entry-points.c \
	runtime/driver/export-table.c \
	runtime/driver/function.c \
	runtime/driver/generated.c \
	runtime/driver/jit-link.c \
	runtime/driver/launch.c \
	runtime/driver/launch.h \
	runtime/driver/link-input.c \
	runtime/driver/link-input.h \
	runtime/driver/link.c \
	runtime/driver/memory.c \
	runtime/driver/module.c \
	runtime/driver/module.h \
	runtime/driver/nvrtc.c \
	runtime/driver/offload.c \
	runtime/driver/original.c \
	runtime/driver/original.h \
	runtime/driver/virtual-memory.c
# The driver API calls our runtime API, whatever else in the process has those names.
runtime_libcocl_la_LDFLAGS += -Wl,-Bsymbolic-functions
