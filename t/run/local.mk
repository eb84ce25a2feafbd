TESTS += \
	t/run/command.sh \
	t/run/compilers.sh \
	t/run/loading.sh \
	t/run/programs.sh
