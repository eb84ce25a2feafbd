lib_LTLIBRARIES += runtime/libcocl-nvml.la
runtime_libcocl_nvml_la_SOURCES = \
	libraries/common/generated.c \
	libraries/nvml/device.c \
	libraries/nvml/functions.def \
	libraries/nvml/identity.c \
	libraries/nvml/session.c \
	libraries/nvml/session.h \
	libraries/nvml/statuses.def
runtime_libcocl_nvml_la_CFLAGS = $(LIBRARY_CFLAGS) -DAPI_TABLE='"libraries/nvml/functions.def"'
runtime_libcocl_nvml_la_LIBADD = lib/libbase.la
# It has an entry point, since it is also the process that finds the devices: see census.h.
runtime_libcocl_nvml_la_LDFLAGS = $(LIBRARY_LDFLAGS) -Wl,--entry=census_process_main
EXTRA_runtime_libcocl_nvml_la_DEPENDENCIES = runtime/libcocl.la
