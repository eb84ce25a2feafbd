#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='The basic programs pass once patched, from their embedded kernels alone'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# One needs NVIDIA's maths library. clang 14 cannot initialise a pointer as the other does.
readonly NVCC_ONLY=' vectors_and_math symbols '

# patch_and_check PROGRAM: it passes, as --check says. With no OpenCL device it reports that.
patch_and_check() {
	cocl-patch --check "$1" &&
		cocl-patch --strict "$1" -o "$1.cl" &&
		expect_pass COCL_JIT=0 "./$1.cl" &&
		test_expect_code 1 run_patched OCL_ICD_VENDORS="$PWD/no-vendors" "./$1.cl" >out 2>err &&
		grep "^FAIL: .*cudaErrorNoDevice" out &&
		grep -i install err &&
		test "$(wc -l <err)" = 1
}

mkdir no-vendors
unset OCL_ICD_FILENAMES

for file in "$SOURCE"/t/programs/basic/*.cu; do
	name=$(basename "$file" .cu)
	for cudart in static shared; do
		test_expect_success NVCC "$name, from nvcc with $cudart cudart" '
			build_with_nvcc $cudart "$file" $name-$cudart &&
			patch_and_check $name-$cudart
		'
	done
	[[ $NVCC_ONLY == *" $name "* ]] && continue
	test_expect_success CLANG "$name, from clang" '
		build_with_clang "$file" $name-clang &&
		patch_and_check $name-clang
	'
done

test_done
