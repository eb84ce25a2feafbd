check_PROGRAMS += t/containers/lists-and-maps
TESTS += t/containers/lists-and-maps
t_containers_lists_and_maps_SOURCES = t/containers/lists-and-maps.c
t_containers_lists_and_maps_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
t_containers_lists_and_maps_LDADD = lib/libbase.la $(CMOCKA_LIBS)
