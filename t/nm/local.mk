TESTS += \
	t/nm/audit.sh \
	t/nm/cuda.sh \
	t/nm/foreign.sh \
	t/nm/list.sh \
	t/nm/who.sh

.PHONY: bench-nm
bench-nm: all
	@COCL_BUILD=. $(srcdir)/t/perf/nm $(BENCH)
