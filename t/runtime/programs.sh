#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="libcocl under whole programs: NVIDIA's return codes, and Open MPI"
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

command -v mpirun >/dev/null && command -v mpicc >/dev/null && test_set_prereq MPI
# Some codes changed with CUDA 13, and the expected output is from it.
nvcc --version 2>/dev/null | grep -q 'release 13\.' && test_set_prereq NVCC_13

test_expect_success NVCC_13 'the conformance program is patched with nothing missing' '
	build_with_nvcc static "$SOURCE/t/runtime/conformance.cu" conformance &&
	cocl-patch --strict conformance -o conformance.cl
'

for memory in svm coarse buffer; do
	test_expect_success NVCC_13 "$memory: every call returns what it does on NVIDIA's runtime" '
		run_patched COCL_MEMORY=$memory ./conformance.cl >answers &&
		test_cmp "$SOURCE/t/runtime/conformance.txt" answers
	'
done

# It takes about a second. Any one of its parts would take over a minute if it were quadratic.
test_expect_success NVCC_13 'a call takes no longer among many holes, streams, events or nodes' '
	build_with_nvcc static "$SOURCE/t/runtime/growth.cu" growth &&
	cocl-patch --strict growth -o growth.cl &&
	(ulimit -t 30 && expect_pass ./growth.cl)
'

# run_ranks COUNT: run the stencil on this machine alone, with four devices and shared caches.
run_ranks() {
	run_patched POCL_DEVICES='pthread pthread pthread pthread' COCL_LOG=launch,build \
		COCL_CACHE=cache \
		mpirun --allow-run-as-root --oversubscribe --bind-to none --mca plm isolated \
		--mca btl self,vader --mca pml ob1 -n "$1" ./stencil.cl >"rod-$1" 2>"log-$1"
}

test_expect_success CLANG,MPI 'four ranks on four devices, from a cold cache, agree with one' '
	read -ra flags <<<"$(mpicc --showme:compile) $(mpicc --showme:link)" &&
	build_with_clang "$SOURCE/t/runtime/stencil.cu" stencil -DOMPI_SKIP_MPICXX "${flags[@]}" &&
	cocl-patch --strict stencil -o stencil.cl &&
	run_ranks 4 &&
	grep cache=miss log-4 &&
	test "$(grep -o "device=[0-9]" log-4 | sort -u | wc -l)" = 4 &&
	run_ranks 1 &&
	grep cache=hit log-1 &&
	test "$(wc -l <rod-1)" = 4096 &&
	test_cmp rod-1 rod-4
'

test_done
