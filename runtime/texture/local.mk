runtime_libcocl_la_SOURCES += \
	runtime/texture/array.c \
	runtime/texture/array.h \
	runtime/texture/describe.c \
	runtime/texture/describe.h \
	runtime/texture/holding.c \
	runtime/texture/holding.h \
	runtime/texture/object.c \
	runtime/texture/object.h \
	runtime/texture/reference.c \
	runtime/texture/reference.h \
	runtime/texture/types.h
