#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='A large file leaves its translation to the first launch'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# padded_module NAME MIB INSTRUCTION: NAME.o holds a kernel, in a little over that much PTX.
padded_module() {
	{
		printf '.version 6.3\n.target sm_70\n.address_size 64\n' &&
			kernel "$1" "$3" &&
			yes "// $(printf '%060d' 0)" | head -n $(($2 << 14))
	} >"$1.ptx" &&
		cocl-fatbin --create "$1.ptx" -o "$1.fatbin" &&
		printf '.section .nv_fatbin,"a"\n.balign 8\ncode: .incbin "%s.fatbin"\n' "$1" >"$1.s" &&
		compile -c "$1.s" -Wa,--noexecstack
}

test_expect_success 'build the inputs' '
	build_cudart &&
	padded_module first 9 "" &&
	padded_module second 9 "" &&
	padded_module bad 9 "frobnicate;" &&
	build_program shared small first.o &&
	build_program shared large first.o second.o &&
	build_program shared flawed first.o bad.o
'

test_expect_success 'the measure is all the PTX of a file' '
	cocl-patch small -o small.cl 2>err &&
	test_must_be_empty err &&
	cocl-patch --embed-all small -o small.all &&
	cmp small.cl small.all &&
	patch_soundly large large.cl 2>err &&
	grep "large: has 19 MiB of PTX.* first launch: --embed-all" err &&
	ar rc large.a first.o second.o &&
	cocl-patch large.a -o patched.a 2>err &&
	grep "large.a: has 19 MiB of PTX" err
'

test_expect_success '--embed-all, --strict and COCL_JIT=0 each embed everything' '
	cocl-patch --embed-all large -o large.all 2>err &&
	test_must_be_empty err &&
	! cmp -s large.cl large.all &&
	cocl-patch --strict large -o large.strict &&
	cmp large.all large.strict &&
	COCL_JIT=0 cocl-patch large -o large.fixed &&
	cmp large.all large.fixed &&
	test_expect_code 2 cocl-patch --strict flawed -o refused 2>err &&
	grep frobnicate err
'

test_expect_success 'in place, --embed-all does not pass over a file that lacks its kernels' '
	cocl-patch --in-place --embed-all large.all &&
	test_expect_code 2 cocl-patch --in-place --embed-all large.cl 2>err &&
	grep "large.cl: is already patched, without .* kernels: undo" err
'

test_expect_success '--check says what it did not translate, and promises nothing of it' '
	test_expect_code 1 cocl-patch --check flawed >report &&
	grep "^Not checked without --embed-all: 19 MiB of PTX in flawed" report &&
	cocl-patch --check --json flawed >report.json
	jq -e ".verdict == \"unknown\" and .files[0].unchecked_ptx_bytes > 18e6" report.json &&
	test_expect_code 1 cocl-patch --check --embed-all flawed >report &&
	grep "kernel bad: .*frobnicate" report &&
	cocl-patch --check --embed-all large
'

test_expect_success 'progress through the modules shows on a terminal' '
	script -qec "cocl-patch --embed-all large -o watched" /dev/null >screen </dev/null &&
	grep -a "\[2/2\] large" screen
'

test_expect_success NVCC 'a kernel that was left is translated at its launch, unless COCL_JIT=0' '
	build_with_nvcc object basic/saxpy saxpy.o &&
	link_units static saxpy saxpy.o first.o second.o &&
	cocl-patch saxpy -o saxpy.cl &&
	expect_pass COCL_LOG=build ./saxpy.cl 2>log &&
	grep "translating from PTX" log &&
	! run_patched COCL_JIT=0 ./saxpy.cl 2>err &&
	grep "not embedded.*COCL_JIT=0" err &&
	cocl-patch --embed-all saxpy -o saxpy.all &&
	expect_pass COCL_JIT=0 ./saxpy.all
'

test_expect_success NVCC 'so it is in a bundle, and in an archive' '
	cocl-patch --bundle saxpy -o bundle &&
	expect_pass bundle/saxpy &&
	cocl-patch --bundle --embed-all saxpy -o bundle &&
	expect_pass COCL_JIT=0 bundle/saxpy &&
	ar rc saxpy.a saxpy.o first.o second.o &&
	cocl-patch --in-place saxpy.a &&
	link_with_cocl linked saxpy.a &&
	expect_pass ./linked
'

test_expect_success NVCC,NO_ASAN '--precompile still fills the cache for such a file' '
	COCL_CACHE=$PWD/cache cocl-patch --precompile --in-place saxpy >summary &&
	grep "3 compiled" summary &&
	expect_pass COCL_CACHE="$PWD/cache" COCL_LOG=build ./saxpy 2>log &&
	grep cache=hit log &&
	! grep cache=miss log
'

test_done
