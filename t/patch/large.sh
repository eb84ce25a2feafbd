#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='A program may have more than 2 GB of static data'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# The medium code model puts large arrays between the code and what patching adds, out of reach of
# an ordinary jump. The arrays here are never touched, so they cost no memory.
large=(-DCALL_UNSUPPORTED -mcmodel=medium field.c)

test_expect_success 'build a stand-in for cudart, with functions as long as real ones' '
	build_cudart &&
	mv cudart.o short.o &&
	compile -c -fPIC -fvisibility=hidden -fno-toplevel-reorder -fcf-protection \
		-fpatchable-function-entry=40 "$fixtures/cudart.c" &&
	echo "char field[5ul << 29];" >field.c
'

for cudart in static shared; do
	test_expect_success NO_ASAN "$cudart cudart: a program, PIE or not" '
		for flags in "-fPIE -pie" "-fno-PIE -no-pie"; do
			build_program $cudart program "${large[@]}" $flags &&
			patch_soundly program program.cl &&
			passes_when_stripped program.cl ./program.cl || return 1
		done
	'
	test_expect_success NO_ASAN "$cudart cudart: a library" '
		link_calls $cudart built.so -shared -fPIC "${large[@]}" &&
		patch_soundly built.so libcalls.so &&
		compile "$fixtures/main.c" -L. -lcalls -Wl,-rpath,"\$ORIGIN",--allow-shlib-undefined -o user &&
		expect_pass ./user
	'
done

test_expect_success 'a cudart with no room for far jumps is refused' '
	compile "${large[@]}" "$fixtures/main.c" "$fixtures/calls.c" short.o -o cramped &&
	expect_refusal "no room for a far jump" cramped
'

test_expect_success NVCC,NO_ASAN 'the kernels of a program from nvcc run, stripped or not' '
	build_with_nvcc object basic/saxpy saxpy.o &&
	compile -c -mcmodel=medium field.c &&
	link_units static saxpy saxpy.o field.o &&
	check_both saxpy
'

test_done
