#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="A call with a bad argument, or with no context, returns what NVIDIA's does"
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

here=$SOURCE/t/runtime/arguments
nvcc --version 2>/dev/null | grep -q 'release 13\.' && test_set_prereq NVCC_13

test_expect_success NVCC_13 'the program is patched with nothing missing' '
	for file in device-code.cu driver.cpp main.cpp runtime.cpp; do
		build_with_nvcc object "$here/$file" "$file.o" -w || return
	done &&
	nvcc ./*.o -lcuda -o arguments &&
	cocl-patch --strict arguments -o arguments.cl
'

# Where NVIDIA's own library crashes, any answer will do.
test_expect_success NVCC_13 'all answers are those of an H200, but for the known differences' '
	run_patched ./arguments.cl >answers 2>err &&
	paste -d " " "$here/recorded.txt" answers |
		awk "\$3 != \$6 && \$3 != \"crashes\" { print \$1, \$2, \$3, \$6 }" >differences &&
	grep -v "^#\|^$" "$here/differences.txt" | sort >expected &&
	sort differences | test_cmp expected -
'

test_expect_success NVCC_13 'entry points go by their versions, and conditional graphs are not copied' '
	build_with_nvcc static "$here/rules.cu" rules &&
	cocl-patch --strict rules -o rules.cl &&
	expect_pass ./rules.cl
'

test_done
