TESTS += \
	t/translate/command.sh \
	t/translate/documented.sh \
	t/translate/long-kernels.sh \
	t/translate/nvvm.sh \
	t/translate/ptx.sh \
	t/translate/version.sh

check_PROGRAMS += t/translate/link
TESTS += t/translate/link
t_translate_link_SOURCES = t/translate/link.c
t_translate_link_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
t_translate_link_LDADD = \
	translate/libtranslate.la \
	libfatbin/libfatbin-core.la \
	lib/libbase.la \
	$(CMOCKA_LIBS)

check_PROGRAMS += t/translate/ptx/run
t_translate_ptx_run_SOURCES = $(RUNTIME_REGISTER_FILES) t/instructions/on-cocl.c t/translate/ptx/run.c
t_translate_ptx_run_LDADD = $(RUNTIME_MODULE_LIBS)
t_translate_ptx_run_LDFLAGS = $(RUNTIME_TEST_FLAGS)

check_PROGRAMS += t/translate/nvvm/run
t_translate_nvvm_run_SOURCES = $(RUNTIME_REGISTER_FILES) t/translate/nvvm/run.c
t_translate_nvvm_run_LDADD = libfatbin/libfatbin-core.la lib/libbase.la $(RUNTIME_TEST_LIBS)
t_translate_nvvm_run_LDFLAGS = $(RUNTIME_TEST_FLAGS)
