# Link inventory/libinventory.la, and what it needs, after this.
noinst_LTLIBRARIES += deploy/libdeploy.la
deploy_libdeploy_la_SOURCES = \
	deploy/attributes.c \
	deploy/attributes.h \
	deploy/bundle.c \
	deploy/caches.c \
	deploy/caches.h \
	deploy/compilers.c \
	deploy/compilers.h \
	deploy/deploy.h \
	deploy/file.c \
	deploy/folder.c \
	deploy/in-place.c \
	deploy/interruption.c \
	deploy/interruption.h \
	deploy/notes.c \
	deploy/notes.h \
	deploy/precompile.c \
	deploy/search-path.c \
	deploy/search-path.h \
	deploy/staging.c \
	deploy/staging.h \
	deploy/swap.c \
	deploy/swap.h
deploy_libdeploy_la_LIBADD = -ldl
