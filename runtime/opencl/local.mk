runtime_libcocl_la_SOURCES += \
	runtime/opencl/drivers.c \
	runtime/opencl/drivers.h \
	runtime/opencl/front.c \
	runtime/opencl/front.h \
	runtime/opencl/loaded.c \
	runtime/opencl/loaded.h \
	runtime/opencl/program.c \
	runtime/opencl/program.h \
	runtime/opencl/rehearsal.c \
	runtime/opencl/rehearsal.h
