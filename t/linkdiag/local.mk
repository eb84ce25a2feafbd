TESTS += \
	t/linkdiag/breaks.sh \
	t/linkdiag/cases.sh \
	t/linkdiag/harmless.sh \
	t/linkdiag/links.sh \
	t/linkdiag/load.sh \
	t/linkdiag/log.sh \
	t/linkdiag/wrong-fixes.sh

.PHONY: bench-linkdiag
bench-linkdiag: all
	@COCL_BUILD=. $(srcdir)/t/perf/linkdiag $(BENCH)
