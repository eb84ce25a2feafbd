#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch --precompile fills the cache'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

export COCL_CACHE=$PWD/cache

test_expect_success 'build the inputs' '
	build_cudart &&
	mkdir folder &&
	{ kernel plain "" && kernel strange "frobnicate;"; } | build_with_kernels folder/first &&
	cp folder/first folder/copy &&
	kernel other "" | build_with_kernels folder/second &&
	build_program shared folder/no-kernels &&
	echo notes >folder/notes
'

test_expect_success CLANG 'the first run compiles nothing' '
	build_with_clang basic/saxpy saxpy &&
	cocl-patch --precompile saxpy -o saxpy.cl >summary &&
	grep "^saxpy.cl: kernels for .*: [1-9] compiled, 0 unsupported, 0 failed$" summary &&
	cocl-patch saxpy -o plain.cl &&
	cmp saxpy.cl plain.cl &&
	expect_pass COCL_LOG=build ./saxpy.cl 2>log &&
	grep cache=hit log &&
	! grep cache=miss log
'

test_expect_success CLANG 'an ordinary first run compiles each kernel once, and the second none' '
	cc -shared -fPIC "$SOURCE/t/runtime/process/seeding-compiler.c" -o seeding.so &&
	set -- COCL_CACHE=once COCL_LOG=build LD_PRELOAD="$(asan_runtime) ./seeding.so" \
		SEEDING_RECORD="$PWD/sources" ./saxpy.cl &&
	expect_pass "$@" 2>log &&
	test "$(wc -l <sources)" = "$(grep -c cache=miss log)" &&
	expect_pass "$@" 2>log &&
	! grep cache=miss log
'

test_expect_success 'a folder, patched or not, has each of its kernels compiled once' '
	cocl-patch --precompile folder >summary 2>err &&
	test_must_be_empty err &&
	grep "^folder: kernels for .*: 2 compiled, 1 unsupported, 0 failed$" summary &&
	COCL_LOG=build cocl-patch --precompile folder -o patched >summary 2>log &&
	grep "^patched: kernels for .*: 2 compiled, 1 unsupported, 0 failed$" summary &&
	test "$(grep -c "plain variant=block-rows cache=hit" log)" = 1 &&
	! grep cache=miss log
'

test_expect_success 'a program brings the kernels of its patched libraries' '
	link_calls shared libkernels.so -shared -fPIC kernels.s -Wa,--noexecstack &&
	mkdir lib &&
	cocl-patch libkernels.so -o lib/libkernels.so &&
	compile "$fixtures/main.c" -Llib -lkernels -Wl,-rpath,"$PWD/lib",--allow-shlib-undefined -o app &&
	cocl-patch --precompile app >summary &&
	grep ": 1 compiled" summary
'

test_expect_success 'a kernel that the driver refuses is named, and gives status 1' '
	test_expect_code 1 env COCL_CACHE=refusing POCL_EXTRA_BUILD_FLAGS=-Duint=@ \
		cocl-patch --precompile folder/second >summary 2>err &&
	grep "cannot build kernel other" err &&
	grep ": 0 compiled, 0 unsupported, 1 failed$" summary
'

test_expect_success 'with no device or no cache, one line says so, and nothing is written' '
	mkdir vendors &&
	test_expect_code 2 env OCL_ICD_VENDORS="$PWD/vendors" \
		cocl-patch --precompile folder/second -o out 2>err &&
	test "$(wc -l <err)" = 1 &&
	grep "no OpenCL device" err &&
	test_expect_code 2 env COCL_CACHE=folder/notes/cache \
		cocl-patch --precompile folder/second -o out 2>err &&
	grep "folder/notes/cache: cannot write the cache: Not a directory" err &&
	test ! -e out
'

test_expect_success 'a wrong input or option is refused' '
	test_expect_code 2 cocl-patch --precompile folder/notes 2>err &&
	grep "folder/notes: " err &&
	test_expect_code 2 cocl-patch --precompile --check folder 2>err &&
	grep "does not go with" err
'

test_done
