#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='run-suite survives its tests, and counts them by cause'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

python=${PYTHON:-python3}
"$python" -c 'import pytest' 2>/dev/null && test_set_prereq PYTEST

run_suite() {
	test_expect_code 1 "$python" "$SOURCE/t/packages/run-suite" --jobs 1 "$@" -- test_fates.py >out
}

test_expect_success PYTEST,NO_ASAN 'a crash or a hang fails one test, and a second run repeats none' '
	cat >test_fates.py <<-\END &&
	import ctypes, os, signal, pytest
	def test_crash(): os.abort()
	def test_hang(): signal.pause()
	def test_refused(): assert ctypes.CDLL("libcuda.so.1").cuCtxAttach() == 0
	def test_library(): assert False, "cusolverDnCreate"
	def test_skipped(): pytest.skip()
	def test_passes(): open("runs", "a").write("ran\n")
	END
	run_suite --timeout 10 && cat out &&
	grep "1  The process died of Aborted" out &&
	grep "1  The process did not end" out &&
	grep "1  cocl: cuCtxAttach is not supported" out &&
	grep -x "1 passed, 3 failed, 1 need a further library, 1 skipped, 0 not run" out &&
	mv out first && run_suite && test_cmp first out && test "$(cat runs)" = ran
'

test_done
