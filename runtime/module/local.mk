runtime_libcocl_la_SOURCES += \
	runtime/module/image.c \
	runtime/module/image.h \
	runtime/module/kernel.c \
	runtime/module/kernel.h \
	runtime/module/module.c \
	runtime/module/module.h \
	runtime/module/version.c \
	runtime/module/version.h
