#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='NVML tells of the devices that CUDA will have, without starting it'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/libraries/lib.sh
. "$SOURCE/t/libraries/lib.sh"

source=$SOURCE/t/libraries/nvml.c
export POCL_DEVICES='pthread pthread'

test_expect_success "its answers are the runtime's" '
	stand_in_for "$source" libnvidia-ml.so.1 "nvml[A-Z]" &&
	stand_in_for "$source" libcudart.so.13 "cuda[A-Z]" &&
	cc "$source" nvidia/* -o nvml &&
	cocl-patch nvml -o nvml.cl &&
	expect_pass ./nvml.cl agree
'

test_expect_success NO_ASAN 'so they are under cocl-run' '
	expect_pass COCL_ARCH=8.6 cocl-run ./nvml agree 2>err &&
	test_must_be_empty err
'

test_expect_success NO_ASAN 'it ignores CUDA_VISIBLE_DEVICES, and children that are forked later can use CUDA' '
	expect_pass CUDA_VISIBLE_DEVICES= cocl-run ./nvml hand-out 2>err &&
	test_must_be_empty err
'

test_expect_success 'bad arguments are refused, and of what it lacks only a change is named' '
	expect_pass ./nvml.cl refuse 2>err &&
	test "$(cat err)" = "cocl: nvmlDeviceSetComputeMode is not supported"
'

test_expect_success 'with no device it does not start, and prints nothing' '
	expect_pass COCL_DEVICE=absent ./nvml.cl none 2>err &&
	test_must_be_empty err
'

test_expect_success NO_ASAN "the tools of NVIDIA's driver keep its own NVML" '
	echo "int nvmlInit_v2(void); int main(void) { return -nvmlInit_v2(); }" >tool.c &&
	cc tool.c nvidia/libnvidia-ml.so.1 -o nvidia-smi -Wl,-rpath,\$ORIGIN/nvidia &&
	cp nvidia-smi other &&
	test_expect_code 1 run_patched cocl-run ./nvidia-smi &&
	run_patched cocl-run ./other
'

test_done
