#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Programs that GCC built with OpenMP or OpenACC offloading run on the device'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# GCC would check its PTX with any ptxas that it finds, for a GPU that new ones no longer know.
offloading_gcc() {
	gcc -O2 -foffload=nvptx-none -foffload-options='-Wa,--no-verify -lm -latomic' "$@"
}

offloading_gcc -fopenmp "$SOURCE/t/runtime/offload/openmp.c" -o openmp -lm 2>/dev/null &&
	grep -q address_size openmp && test_set_prereq OFFLOAD

test_expect_success OFFLOAD 'teams, simd, reductions, locks, tasks and printf give the right results' '
	cocl-patch --strict openmp -o openmp.cl &&
	run_patched COCL_LOG=launch ./openmp.cl >actual 2>log &&
	printf "the device has 4 threads\nPASS\n" >expected &&
	test_cmp expected actual &&
	test "$(grep -c "launch: .*_omp_fn" log)" = 2
'

test_expect_success OFFLOAD 'the check does not promise what it cannot see, and the patch can be undone' '
	cocl-patch --check --json openmp >report
	grep GOMP_offload_register_ver report &&
	grep "\"unknown\"" report &&
	cocl-patch --undo openmp.cl -o restored &&
	cmp openmp restored
'

test_expect_success OFFLOAD 'OpenMP that only runs on the host is not CUDA' '
	gcc -fopenmp -foffload=disable "$SOURCE/t/runtime/offload/openmp.c" -o host -lm &&
	test_expect_code 2 cocl-patch host -o host.cl 2>err &&
	grep "neither holds nor calls CUDA" err
'

test_expect_success OFFLOAD 'OpenACC runs too, from a library that is loaded with dlopen' '
	offloading_gcc -fopenacc -fPIC -shared "$SOURCE/t/runtime/offload/openacc.c" -o original.so &&
	cocl-patch --strict original.so -o patched.so &&
	run_patched python3 -c "import ctypes, sys; sys.exit(ctypes.CDLL(\"./patched.so\").check() != 1)"
'

test_done
