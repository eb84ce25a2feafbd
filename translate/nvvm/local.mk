# Link libplugin and libbase after this.
noinst_LTLIBRARIES += translate/nvvm/libnvvm.la
translate_nvvm_libnvvm_la_SOURCES = \
	translate/nvvm/nvvm.c \
	translate/nvvm/nvvm.h \
	translate/nvvm/old-text.c \
	translate/nvvm/old-text.h

pkglib_LTLIBRARIES += translate/nvvm/llvm-nvptx.la
translate_nvvm_llvm_nvptx_la_SOURCES = \
	translate/nvvm/back-end.c \
	translate/nvvm/back-end.h \
	translate/nvvm/supply.c \
	translate/nvvm/supply.h
translate_nvvm_llvm_nvptx_la_CFLAGS = $(AM_CFLAGS) $(LLVM_CXXFLAGS)
translate_nvvm_llvm_nvptx_la_LDFLAGS = -module -avoid-version
translate_nvvm_llvm_nvptx_la_LIBADD = $(LLVM_LIBS)
