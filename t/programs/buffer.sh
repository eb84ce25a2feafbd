#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Programs pass with buffer memory, on PoCL and on OpenCL 1.2 without SVM

A sample of them runs; with --long-tests, or TEST_LONG=1, they all do.'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

command -v oclgrind >/dev/null && test_set_prereq OCLGRIND

# These keep device pointers in memory, in variables and in arguments.
programs=(basic/{stored_pointers,symbols,kernel_arguments} device/generic_pointers)
if test_have_prereq EXPENSIVE; then
	mapfile -t programs < <(cd "$SOURCE/t/programs" && printf '%s\n' {basic,device}/*.cu)
fi

# expect_buffer_pass [VARIABLE=VALUE...] COMMAND...
expect_buffer_pass() {
	expect_pass COCL_LOG=launch "$@" 2>log &&
		grep -m 1 memory=buffer log &&
		! grep memory=svm log
}

# expect_oclgrind_pass PROGRAM: each bad access is logged with the work-item that made it.
expect_oclgrind_pass() {
	expect_buffer_pass oclgrind --log grind.log "$1" &&
		! grep -B 2 -A 8 "Kernel:" grind.log
}

for program in "${programs[@]}"; do
	name=$(basename "$program" .cu)
	test_expect_success NVCC "$name passes with COCL_MEMORY=buffer" '
		build_with_nvcc static $program $name &&
		cocl-patch --check $name &&
		cocl-patch --strict $name -o $name.cl &&
		expect_buffer_pass COCL_MEMORY=buffer ./$name.cl
	'
	[[ $program == basic/* ]] || continue
	test_expect_success NVCC,OCLGRIND "$name passes on Oclgrind, with no bad access" '
		expect_oclgrind_pass ./$name.cl
	'
done

test_expect_success CLANG,OCLGRIND 'a program from clang passes on Oclgrind' '
	build_with_clang basic/stored_pointers from-clang &&
	cocl-patch --strict from-clang -o from-clang.cl &&
	expect_oclgrind_pass ./from-clang.cl
'

test_done
