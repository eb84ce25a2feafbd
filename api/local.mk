noinst_LTLIBRARIES += api/libapi.la
api_libapi_la_SOURCES = \
	api/cublas.def \
	api/cuda-types.h \
	api/cudart-errors.def \
	api/cudart.def \
	api/cudart.h \
	api/cufft.def \
	api/curand.def \
	api/driver-errors.def \
	api/driver-introductions.def \
	api/driver-revisions.def \
	api/driver.def \
	api/expand.h \
	api/nvtx.def \
	api/table.c \
	api/table.h
