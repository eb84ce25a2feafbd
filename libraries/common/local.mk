# For the libraries built on libcocl. They are made beside it, where patched files look.
LIBRARY_CFLAGS = $(AM_CFLAGS) $(RUNTIME_CPPFLAGS) $(OPENCL_CFLAGS)
# Built, installed or bundled, what they need lies beside them. Were libtool told of libcocl.la, it
# would add the build folder to their run path, and link them again in it during "make install".
LIBRARY_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,-Bsymbolic-functions \
	-Wl,--version-script=$(top_srcdir)/libraries/common/library.map -Wl,-rpath,'$$ORIGIN' \
	-Wl,runtime/.libs/libcocl.so

# A recipe whose prerequisites are translate/embed.awk, then the OpenCL C to make a C string of.
EMBED_KERNELS = $(AM_V_GEN)$(MKDIR_P) `dirname $@` && \
	$(AWK) -f $^ >$@.new && mv $@.new $@
