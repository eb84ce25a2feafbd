# Link inventory/libinventory.la, and what it needs, after this.
noinst_LTLIBRARIES += deploy/libdeploy.la
deploy_libdeploy_la_SOURCES = \
	deploy/bundle.c \
	deploy/compilers.c \
	deploy/compilers.h \
	deploy/deploy.h \
	deploy/file.c \
	deploy/folder.c \
	deploy/precompile.c \
	deploy/search-path.c \
	deploy/search-path.h \
	deploy/staging.c \
	deploy/staging.h
deploy_libdeploy_la_LIBADD = -ldl
