TESTS += t/random/kernels.sh

random_kernel_sources = \
	t/random/evaluate.c \
	t/random/generate.c \
	t/random/main.c \
	t/random/program.h \
	t/random/write-ptx.c \
	t/random/write-waits.c \
	t/random/writer.h

# The second checks the generator itself, against NVIDIA's own compiler and GPU.
check_PROGRAMS += t/random/kernels t/random/kernels-on-nvidia
t_random_kernels_SOURCES = $(random_kernel_sources) $(RUNTIME_REGISTER_FILES) t/instructions/on-cocl.c
t_random_kernels_LDADD = libfatbin/libfatbin-core.la lib/libbase.la $(RUNTIME_TEST_LIBS)
t_random_kernels_LDFLAGS = $(RUNTIME_TEST_FLAGS)
t_random_kernels_on_nvidia_SOURCES = $(random_kernel_sources) t/instructions/on-nvidia.c
t_random_kernels_on_nvidia_LDADD = lib/libbase.la -ldl
