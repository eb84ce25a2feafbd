#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="cuRAND continues its sequences as NVIDIA's does, across any mix of calls"
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# NVIDIA's host generators need no GPU.
nvidia=$(dirname "$(realpath "$(command -v nvcc || echo .)")")/../lib64/libcurand.so.10
test -f "$nvidia" && test_set_prereq CURAND

test_expect_success CURAND 'random sequences of calls give the same statuses and numbers' '
	cc -O2 -D_GNU_SOURCE -I "$SOURCE" "$SOURCE/t/libraries/rand-sequences.c" -o rand-sequences -ldl -lm &&
	expect_pass ./rand-sequences "$nvidia" "$COCL_BUILD/runtime/.libs/libcocl-rand.so.0" 1 200
'

test_done
