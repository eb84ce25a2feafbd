#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='printf, malloc, arrays, textures and surfaces behave as on an NVIDIA GPU'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# Each *.recorded file is what its program printed, unpatched, on an H200 with driver 580.
readonly HERE=$SOURCE/t/runtime/services

nvcc --version 2>/dev/null | grep -qE 'release (12\.[89]|1[3-9])' && test_set_prereq NVCC_SWITCH_NODES

prepare() {
	build_with_nvcc shared "$HERE/$1.cu" "$1" &&
		cocl-patch --strict "$1" -o "$1.cl"
}

test_expect_success NVCC 'printf and the heap' '
	prepare printing &&
	run_patched ./printing.cl >out &&
	test_cmp "$HERE/printing.recorded" out
'

test_expect_success NVCC 'every geometry, format and mode of texture' '
	prepare sampling &&
	expect_pass ./sampling.cl 16 "$HERE/sampling.recorded"
'

test_expect_success NVCC 'arrays, copies and surfaces, and their errors' '
	prepare arrays &&
	expect_pass ./arrays.cl "$HERE/arrays.recorded" 2>err &&
	grep "read_outside.* an access outside a surface" err
'

test_expect_success NVCC 'textures from the driver API, and aligned malloc' '
	prepare driver &&
	expect_pass ./driver.cl
'

test_expect_success NVCC 'textures over host memory and that of another device, in each memory model' '
	prepare host-texels &&
	for memory in svm coarse buffer; do
		expect_pass COCL_MEMORY=$memory POCL_DEVICES="pthread pthread" ./host-texels.cl || return
	done
'

test_expect_success NVCC 'kernels launch kernels' '
	prepare children &&
	expect_pass ./children.cl &&
	expect_pass COCL_FORM=thread COCL_MEMORY=buffer ./children.cl
'

test_expect_success NVCC 'too many launches from one kernel are an error' '
	run_patched ./children.cl flood >out 2>err &&
	grep -x cudaErrorLaunchPendingCountExceeded out &&
	grep "flood.* more launches than fit in 16 MiB" err
'

test_expect_success NVCC_SWITCH_NODES 'kernels choose which bodies of a graph run' '
	prepare conditions &&
	expect_pass ./conditions.cl &&
	expect_pass COCL_MEMORY=buffer ./conditions.cl
'

test_expect_success NVCC 'a kernel may read a row too far, and its compiler leaves rand alone' '
	prepare habits &&
	expect_pass ./habits.cl
'

test_expect_success NVCC 'destroying a texture object waits for nothing, and spoils nothing' '
	prepare destroy-in-use &&
	expect_pass ./destroy-in-use.cl
'

test_expect_success 'texture and surface references, registered as CUDA 11 does' '
	run_patched "$COCL_BUILD/t/runtime/references"
'

test_expect_success CUDA11 'texture and surface references, from CUDA 11' '
	with_toolkit cuda11 prepare references &&
	expect_pass ./references.cl
'

test_expect_success CLANG 'services work in buffer memory, and a full ring keeps the newest and says what it lost' '
	build_with_clang "$HERE/flood.cu" flood &&
	cocl-patch --strict flood -o flood.cl &&
	run_patched COCL_MEMORY=buffer ./flood.cl >out 2>err &&
	lost=$(sed -n "s/^cocl: \([0-9]*\) messages from kernels were lost.*/\1/p" err) &&
	test "$(($(grep -c "^flood [0-9]*$" out) + lost))" = 3000 &&
	grep -x "last word" out &&
	test "$(grep -c "^calm [0-9]* 1099511627776 1.23$" out)" = 3000
'

test_done
